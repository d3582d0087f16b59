/// Something that waits for a human.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Dialog {
    /// The tool that asks, such as `Bash` or `AskUserQuestion`.
    pub tool: Option<String>,
    /// The MCP server, if the question is one of its own.
    pub server: Option<String>,
    /// The subagent whose call asks. The hooks of a server's question name none.
    pub agent: Option<String>,
}
