//! The language server: the engine's diagnostics, completions and documentation, for editors.
//!
//! One thread answers requests in order, and checks changed files whenever it has nothing else to
//! do. A check that runs long gives way to the next message, so no script can freeze it.

mod diagnostics;
mod document;
mod host;
mod lookup;
mod outline;
mod place;
mod requests;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as note, Notification as _};
use lsp_types::{PublishDiagnosticsParams, Uri};
use serde_json::{Value as Json, json};

use crate::diagnostic::{Fault, error};
use crate::terminal::{Done, Fail};
use document::Document;
use host::Workspace;
use place::LibraryCopy;

struct Server {
    connection: Connection,
    workspace: Arc<Workspace>,
    /// By the text of their addresses.
    documents: HashMap<String, Document>,
    libraries: LibraryCopy,
    is_shut_down: bool,
}

/// Serves one editor over standard input and output, until it leaves.
pub(crate) fn serve() -> Done {
    let (connection, threads) = Connection::stdio();
    let greeted = connection.initialize_start().and_then(|(id, _)| {
        let about = json!({ "name": "toad", "version": env!("CARGO_PKG_VERSION") });
        let result = json!({ "capabilities": requests::capabilities(), "serverInfo": about });
        connection.initialize_finish(id, result)
    });
    greeted.map_err(|_| no_editor())?;
    host::guard_memory();
    let workspace = Arc::new(Workspace::default());
    let inbox = relay(&connection, workspace.clone()).map_err(|_| no_editor())?;
    let (documents, libraries) = Default::default();
    let mut server = Server { connection, workspace, documents, libraries, is_shut_down: false };
    server.run(&inbox);
    let is_shut_down = server.is_shut_down;
    drop(server);
    threads.join().map_err(|_| no_editor())?;
    // The protocol asks for status 1 if the editor leaves without a shutdown.
    if is_shut_down { Ok(()) } else { Err(Fail::Reported(1)) }
}

fn no_editor() -> Box<Fault> {
    error("lsp", "`toad lsp` did not get the messages that an editor sends.")
        .help("Have your editor start it. To check a file yourself, use `toad check`.")
}

/// Passes messages on through a queue, and counts them, so that a check can tell that one waits.
fn relay(connection: &Connection, workspace: Arc<Workspace>) -> std::io::Result<Receiver<Message>> {
    let (sender, inbox) = mpsc::channel();
    let receiver = connection.receiver.clone();
    std::thread::Builder::new().spawn(move || {
        receiver.iter().inspect(|_| workspace.count_waiting(1)).all(|it| sender.send(it).is_ok())
    })?;
    Ok(inbox)
}

impl Server {
    fn run(&mut self, inbox: &Receiver<Message>) {
        loop {
            let message = match inbox.try_recv() {
                Ok(message) => message,
                Err(mpsc::TryRecvError::Empty) if self.check_one() => continue,
                Err(_) => match inbox.recv() {
                    Ok(message) => message,
                    Err(_) => return,
                },
            };
            self.workspace.count_waiting(-1);
            match message {
                Message::Request(request) => {
                    let response = self.respond(request);
                    self.send(response);
                }
                Message::Notification(it) if it.method == note::Exit::METHOD => return,
                // A notification that makes no sense has nobody to hear of it.
                Message::Notification(notification) => _ = self.notice(notification),
                Message::Response(_) => {}
            }
        }
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, the loop ends at its next message.
        _ = self.connection.sender.send(message.into());
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let result = match method.as_str() {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "shut down already".into())),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Json::Null)
            }
            method => self.answer(method, params),
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err((code, why)) => Response::new_err(id, code as i32, why),
        }
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match method.as_str() {
            note::DidOpenTextDocument::METHOD => {
                let opened = read::<note::DidOpenTextDocument>(params)?.text_document;
                self.update(opened.uri, Some((opened.version, &opened.text)));
            }
            note::DidChangeTextDocument::METHOD => {
                let change = read::<note::DidChangeTextDocument>(params)?;
                if let Some(last) = change.content_changes.last() {
                    let version = change.text_document.version;
                    self.update(change.text_document.uri, Some((version, &last.text)));
                }
            }
            note::DidCloseTextDocument::METHOD => {
                let uri = read::<note::DidCloseTextDocument>(params)?.text_document.uri;
                self.update(uri.clone(), None);
                self.publish(PublishDiagnosticsParams::new(uri, Vec::new(), None));
            }
            note::DidSaveTextDocument::METHOD | note::DidChangeWatchedFiles::METHOD => {
                self.documents.values_mut().for_each(Document::forget);
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes a document's new version and text, or closes it.
    fn update(&mut self, uri: Uri, content: Option<(i32, &str)>) {
        let (key, path) = (uri.to_string(), place::path_of(&uri));
        let document =
            content.map(|(version, text)| Document::new(uri, path.clone(), version, text));
        let identity = self.workspace.set_text(&path, document.as_ref().map(|it| it.text.clone()));
        let users = self.documents.values_mut().filter(|other| other.reads.contains(&identity));
        users.for_each(Document::forget);
        match document {
            Some(document) => self.documents.insert(key, document),
            None => self.documents.remove(&key),
        };
    }

    /// Checks one document that needs it, the latest changed first. Gives false if none does.
    fn check_one(&mut self) -> bool {
        let due = self.documents.values_mut().filter(|document| document.findings.is_none());
        let Some(document) = due.max_by_key(|document| document.changed) else { return false };
        if self.is_shut_down {
            return false;
        }
        if self.libraries.holds(&document.path) {
            document.findings = Some(Vec::new());
        } else {
            document.check(&self.workspace);
        }
        if let Some(published) = document.published() {
            self.publish(published);
        }
        true
    }

    fn publish(&self, params: PublishDiagnosticsParams) {
        self.send(Notification::new(note::PublishDiagnostics::METHOD.into(), params));
    }
}

fn read<N: note::Notification>(params: Json) -> serde_json::Result<N::Params> {
    serde_json::from_value(params)
}
