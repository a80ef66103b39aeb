//! Who may use the server: a page at its own address that knows the token.

use fragloom::{Diagnostic, Result};

use super::http::Request;

pub struct Guard {
    port: u16,
    pub token: String,
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| Diagnostic::error(format!("cannot make a token: {cause}")))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_le_bytes(bytes)) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// Another site's page has its own Origin, or if its name has been pointed at this machine, its own Host.
    pub fn is_local(&self, request: &Request) -> bool {
        let Some(host) = request.header("host") else { return false };
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name)
            && port == self.port.to_string()
            && request.header("origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
    }

    pub fn has_token(&self, request: &Request) -> bool {
        let given = request.parameter("token").unwrap_or_default();
        // Every byte is looked at, so that the time taken says nothing.
        let difference = given.bytes().zip(self.token.bytes()).fold(0, |all, (given, own)| all | (given ^ own));
        given.len() == self.token.len() && difference == 0
    }
}
