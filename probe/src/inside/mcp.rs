//! `probe mcp`: a stdio MCP server. `echo` returns its text, and `ask` first
//! asks the human through an elicitation. With `gate`, `ask` then waits there.

use serde_json::{Value, json};
use std::io::{self, BufRead, Write};

pub fn serve() -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        if let Some(mut message) = respond(&serde_json::from_str(&line?)?) {
            message["jsonrpc"] = "2.0".into();
            writeln!(io::stdout(), "{message}")?;
        }
    }
    Ok(())
}

fn respond(message: &Value) -> Option<Value> {
    let (id, parameters) = (message.get("id")?, &message["params"]);
    let said = |id: &Value, text: &Value| json!({"id": id, "result": {"content": [{"type": "text", "text": crate::base::json::plain(text)}]}});
    let tool = |name: &str, description: &str| json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}, "gate": {"type": "string"}}}});
    Some(match message["method"].as_str() {
        Some("initialize") => json!({"id": id, "result": {
            "protocolVersion": parameters["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "probe", "version": "1"},
        }}),
        Some("ping") => json!({"id": id, "result": {}}),
        Some("tools/list") => {
            json!({"id": id, "result": {"tools": [tool("echo", "Returns the text"), tool("ask", "Asks the human")]}})
        }
        // The question's id carries the call's id and gate, so the server needs no state.
        Some("tools/call") if parameters["name"] == "ask" => {
            json!({"id": json!([id, parameters["arguments"]["gate"]]).to_string(), "method": "elicitation/create", "params": {
                "message": parameters["arguments"]["text"].as_str().unwrap_or("Go ahead?"),
                "requestedSchema": {"type": "object", "properties": {}},
            }})
        }
        Some("tools/call") => said(id, &parameters["arguments"]["text"]),
        Some(_) => json!({"id": id, "error": {"code": -32601, "message": "Method not found"}}),
        None => {
            let (call, gate): (Value, Option<String>) = serde_json::from_str(id.as_str()?).ok()?;
            gate.as_deref().map(super::gate::wait).transpose().ok()?;
            said(&call, &message["result"]["action"])
        }
    })
}
