//! `fragloom lsp`: the language server. It holds the open files, and translates between the protocol and the library.

mod answers;
mod documents;
mod uri;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use fragloom::live::Lost;
use fragloom::{Diagnostic, Result};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, LspNotificationMethod,
    LspRequestMethod, PublishDiagnosticsParams, TextDocumentContentChangeEvent, TextDocumentPositionParams,
    TextDocumentSyncKind, Uri,
};
use serde_json::{Value, from_value, json};

use crate::adviser::{self, Adviser, Question};
use crate::{arguments, report};
use documents::Documents;

/// Files are checked once there has been no message for this long.
const PAUSE: Duration = Duration::from_millis(100);
/// A check that has taken this long gives way to a new message, and starts again later.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(Args)]
pub struct Lsp {
    /// Give up on a file that takes longer than this to check, in seconds
    #[arg(long, value_name = "T", default_value = "10", value_parser = arguments::time_limit)]
    time_limit: Duration,
    #[command(flatten)]
    libraries: arguments::LibraryArguments,
    /// Some editors add this. There is no other way to talk to the server
    #[arg(long, hide = true)]
    stdio: bool,
    /// Be the child process
    #[arg(long, hide = true)]
    adviser: bool,
}

struct Server {
    connection: Connection,
    adviser: Adviser,
    documents: Documents,
    /// The open files that are still to be checked, in order.
    unchecked: VecDeque<PathBuf>,
    /// The message that cut the last check short.
    interruption: Option<Message>,
}

fn broken(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot talk to the editor: {cause}"))
}

impl Lsp {
    pub fn execute(self) -> Result<()> {
        if self.adviser {
            return adviser::run(&self.libraries);
        }
        let (connection, threads) = Connection::stdio();
        let capabilities = json!({
            "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::Full, "save": true },
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": [".", "!", ":"] },
            "definitionProvider": true,
        });
        connection.initialize(capabilities).map_err(broken)?;
        let (adviser, (documents, unchecked)) =
            (Adviser::new(None, self.libraries, self.time_limit), Default::default());
        Server { connection, adviser, documents, unchecked, interruption: None }.run()?;
        threads.join().map_err(broken)
    }
}

impl Server {
    fn run(mut self) -> Result<()> {
        while let Some(message) = self.next_message()? {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request).map_err(broken)? => break,
                Message::Request(request) => {
                    let response = self.respond(request);
                    self.send(response)?;
                }
                Message::Notification(notification) => self.take_note(notification)?,
                Message::Response(_) => {}
            }
        }
        Ok(())
    }

    /// Checks files while it waits. None once the editor has gone.
    fn next_message(&mut self) -> Result<Option<Message>> {
        self.interruption = self.connection.receiver.recv_timeout(PAUSE).ok();
        while self.interruption.is_none()
            && let Some(path) = self.unchecked.pop_front()
        {
            self.check(path)?;
        }
        Ok(self.interruption.take().or_else(|| self.connection.receiver.recv().ok()))
    }

    fn send(&self, message: impl Into<Message>) -> Result<()> {
        self.connection.sender.send(message.into()).map_err(broken)
    }

    fn check(&mut self, path: PathBuf) -> Result<()> {
        let start = Instant::now();
        let is_cancelled = || {
            self.interruption = self.interruption.take().or_else(|| self.connection.receiver.try_recv().ok());
            self.interruption.is_some() && start.elapsed() > PATIENCE
        };
        let problems = match self.adviser.ask(self.documents.texts(), &path, Question::Diagnostics, is_cancelled) {
            Ok(problems) => problems,
            Err(Lost::Cancelled) => {
                self.unchecked.push_back(path);
                return Ok(());
            }
            Err(lost) => vec![Diagnostic::warning(format!("this file was not checked, as {lost}"))],
        };
        let diagnostics = problems.iter().map(|problem| answers::diagnostic(&self.documents, problem)).collect();
        self.publish(self.documents.uri(&path), self.documents.version(&path), diagnostics)
    }

    fn publish(&self, uri: Uri, version: Option<i32>, diagnostics: Vec<lsp_types::Diagnostic>) -> Result<()> {
        let method = LspNotificationMethod::TextDocumentPublishDiagnostics.to_string();
        self.send(Notification::new(method, PublishDiagnosticsParams { uri, version, diagnostics }))
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> Result<()> {
        let changed = match method.as_str().into() {
            LspNotificationMethod::TextDocumentDidOpen => {
                from_value(params).map(|opened: DidOpenTextDocumentParams| {
                    let file = opened.text_document;
                    self.documents.set(file.uri, file.version, &file.text)
                })
            }
            LspNotificationMethod::TextDocumentDidChange => from_value(params).map(|edit| self.change(edit)),
            LspNotificationMethod::TextDocumentDidSave => Ok(None),
            LspNotificationMethod::TextDocumentDidClose => match from_value::<DidCloseTextDocumentParams>(params) {
                Ok(closed) => {
                    self.documents.close(&closed.text_document.uri);
                    self.publish(closed.text_document.uri, None, Vec::new())?;
                    Ok(None)
                }
                Err(cause) => Err(cause),
            },
            _ => return Ok(()),
        };
        match changed {
            // Any open file may read the one that has changed, which goes first.
            Ok(changed) => {
                let others = self.documents.texts().keys().filter(|&path| Some(path) != changed.as_ref()).cloned();
                self.unchecked = changed.clone().into_iter().chain(others).collect();
            }
            Err(cause) => report::note(format_args!("a `{method}` that makes no sense was ignored: {cause}")),
        }
        Ok(())
    }

    fn change(&mut self, mut edit: DidChangeTextDocumentParams) -> Option<PathBuf> {
        let TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) =
            edit.content_changes.pop()?
        else {
            return None;
        };
        self.documents.set(edit.text_document.text_document_identifier.uri, edit.text_document.version, &whole.text)
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer: fn(&mut Adviser, &Documents, &std::path::Path, usize) -> Result<Value, Lost> = match method
            .as_str()
            .into()
        {
            LspRequestMethod::TextDocumentHover => answers::hover,
            LspRequestMethod::TextDocumentCompletion => answers::completions,
            LspRequestMethod::TextDocumentDefinition => answers::definition,
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not served")),
        };
        let place = match from_value::<TextDocumentPositionParams>(params) {
            Ok(asked) => self.documents.place(&asked.text_document.uri, asked.position),
            Err(cause) => return Response::new_err(id, ErrorCode::InvalidParams as i32, cause.to_string()),
        };
        match place.map(|(path, offset)| answer(&mut self.adviser, &self.documents, &path, offset)).transpose() {
            Ok(answer) => Response::new_ok(id, answer),
            Err(lost) => {
                Response::new_err(id, ErrorCode::RequestFailed as i32, format!("there is no answer, as {lost}"))
            }
        }
    }
}
