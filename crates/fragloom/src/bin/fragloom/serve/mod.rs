//! `fragloom serve`: the playground's server.
//!
//! It lends the page a folder, keeps its drafts, and passes its requests for pictures to a child process, the painter,
//! which can be ended at any time.

/// A file of the page, as the build script left it.
macro_rules! bundled {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

mod about;
mod advice;
mod body;
mod built_in;
mod drafts;
mod folder;
mod guard;
mod manifest;
mod messages;
mod painter;
mod progress;
mod routes;
mod saving;
mod socket;
#[cfg(test)]
mod tests;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use axum::serve::Listener;
use clap::Args;
use fragloom::{Diagnostic, Result};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;

use crate::adviser::Adviser;
use crate::{arguments, report};
use drafts::Drafts;
use folder::Folder;
use guard::Guard;

const USUAL_PORT: u16 = 7341;

#[derive(Args)]
pub struct Serve {
    /// The folder to work in, or a file to open in its folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The port to listen on, on loopback only; 0 picks one [default: 7341, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Stop a shader that takes longer than this to compile and draw a frame, in seconds
    #[arg(long, value_name = "T", default_value = "10", value_parser = arguments::time_limit)]
    time_limit: Duration,
    /// The renderer: `native`, or a number or a part of a name from `fragloom devices`
    #[arg(long, value_name = "DEVICE")]
    device: Option<String>,
    #[command(flatten)]
    libraries: arguments::LibraryArguments,
    /// Be the child process
    #[arg(long, hide = true)]
    painter: bool,
}

struct Server {
    guard: Guard,
    folder: Folder,
    drafts: Drafts,
    adviser: Mutex<Adviser>,
    /// The file that the command named.
    first: Option<String>,
    time_limit: Duration,
    device: Option<String>,
    libraries: arguments::LibraryArguments,
}

impl Serve {
    pub fn execute(self) -> Result<()> {
        if self.painter {
            return painter::run(self.libraries.libraries());
        }
        if let Some(cause) = option_env!("FRAGLOOM_PAGE_MISSING") {
            let error = Diagnostic::error(format!("this fragloom was built without the playground's page: {cause}"));
            return Err(error.hint("install Node.js 18 or later with npm, and build fragloom again"));
        }
        let (folder, first) = Folder::around(&self.path)?;
        let listener = self.listen()?;
        let port = listener.local_addr().map_err(|cause| Diagnostic::error(cause.to_string()))?.port();
        let (guard, drafts) = (Guard::new(port)?, Drafts::of(folder.root())?);

        let address = guard.address();
        report::note(format_args!("serving {} until Ctrl-C, at", folder.root().display()));
        report::output(&address)?;
        if !self.no_open && open::that_detached(&address).is_err() {
            report::note("no browser could be started, so open that address in one");
        }
        let adviser = Mutex::new(Adviser::new(Some(folder.root().to_owned()), self.libraries.clone(), self.time_limit));
        let Self { time_limit, device, libraries, .. } = self;
        let server = Server { guard, folder, drafts, adviser, first, time_limit, device, libraries };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        // The server lasts as long as the process.
        let served = runtime.and_then(|runtime| runtime.block_on(serve(listener, Box::leak(Box::new(server)))));
        served.map_err(|cause| Diagnostic::error(format!("cannot serve: {cause}")))
    }

    fn listen(&self) -> Result<TcpListener> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        self.port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind).map_err(|cause| {
            let error = Diagnostic::error(format!("cannot listen on port {}: {cause}", self.port.unwrap_or(0)));
            error.hint("`--port 0` picks a free one")
        })
    }
}

/// Takes the place of `axum::serve`, which would wait for a request's head for ever.
async fn serve(listener: TcpListener, server: &'static Server) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    let mut listener = tokio::net::TcpListener::from_std(listener)?;
    let service = TowerToHyperService::new(routes::router(server));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(body::PATIENCE);
    loop {
        let (stream, _) = Listener::accept(&mut listener).await;
        // Otherwise the end of a frame would wait for the page to acknowledge the rest.
        stream.set_nodelay(true).ok();
        tokio::spawn(http.serve_connection(TokioIo::new(stream), service.clone()).with_upgrades());
    }
}
