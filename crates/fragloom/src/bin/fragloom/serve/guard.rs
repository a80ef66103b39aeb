//! Who may use the server: a page at its own address that knows the token.

use axum::extract::{Query, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use fragloom::{Diagnostic, Result};
use serde::Deserialize;

const MAX_HEAD_BYTES: usize = 32 << 10;
const SECURITY_HEADERS: [(&str, &str); 5] = [
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Guard {
    port: u16,
    pub token: String,
}

#[derive(Deserialize)]
struct Credentials {
    token: String,
}

/// Every request and its response pass through here.
pub async fn screen(State(guard): State<&'static Guard>, request: Request, next: Next) -> Response {
    let response = if head_length(&request) > MAX_HEAD_BYTES {
        let reason = format!("the request's head is over the limit of {} KiB", MAX_HEAD_BYTES >> 10);
        (StatusCode::BAD_REQUEST, reason).into_response()
    } else if !guard.is_local(&request) {
        (StatusCode::FORBIDDEN, "the Host or the Origin is foreign").into_response()
    } else if !guard.has_token(&request) {
        (StatusCode::FORBIDDEN, Html(bundled!("refused.html"))).into_response()
    } else {
        next.run(request).await
    };
    // Only the fixed page that refuses has a script of its own. The editor makes its own styles.
    let scripts = if response.status() == StatusCode::FORBIDDEN { "'unsafe-inline'" } else { "'self'" };
    let policy = format!(
        "default-src 'self'; script-src {scripts}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    // A refused request may have sent only part of its body, so no other can follow it on that connection.
    let closing = response.status().is_client_error().then_some([(header::CONNECTION, "close")]);
    (SECURITY_HEADERS, [(header::CONTENT_SECURITY_POLICY, policy)], closing, response).into_response()
}

fn head_length(request: &Request) -> usize {
    let headers = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len());
    request.uri().to_string().len() + headers.sum::<usize>()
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
    fn is_local(&self, request: &Request) -> bool {
        let headers = request.headers();
        let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
        // The port may be any, as that of a tunnel is.
        let name = host.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix(':').unwrap_or(host);
        ["127.0.0.1", "localhost", "[::1]"].contains(&name)
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
    }

    fn has_token(&self, request: &Request) -> bool {
        let Ok(Query(Credentials { token: given })) = Query::try_from_uri(request.uri()) else { return false };
        // Every byte is looked at, so that the time taken says nothing.
        let difference = given.bytes().zip(self.token.bytes()).fold(0, |all, (given, own)| all | (given ^ own));
        given.len() == self.token.len() && difference == 0
    }
}
