//! A loopback proxy that refuses everything. Both sandboxes use it, so that
//! Claude sees the same environment in each.

use crate::base::threads;
use std::io::{self, Read, Write};
use std::{net::TcpListener, time::Duration};

/// Starts it, and returns the variables that send outside traffic there.
pub fn start() -> io::Result<Vec<(String, String)>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    threads::spawn(move || {
        for mut client in listener.incoming().flatten() {
            // Closing with the request unread would reset the connection before the answer.
            let _ = client.set_read_timeout(Some(Duration::from_secs(1))).and_then(|()| client.read(&mut [0; 8192]));
            let _ =
                client.write_all(b"HTTP/1.1 403 Refused by probe\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
        }
    })?;
    let proxies =
        [("http_proxy", url.as_str()), ("https_proxy", &url), ("all_proxy", &url), ("no_proxy", "127.0.0.1,localhost")];
    let both_cases = proxies
        .into_iter()
        .flat_map(|(name, value)| [(name.to_owned(), value.to_owned()), (name.to_uppercase(), value.to_owned())]);
    // ssh ignores proxies, and finds the operator's keys whatever HOME is.
    Ok(both_cases.chain([("GIT_SSH_COMMAND".to_owned(), "false".to_owned())]).collect())
}
