//! The language server: the engine's diagnostics, completions and documentation, for editors.
//!
//! One thread answers requests in order, and checks changed files whenever it has nothing else to
//! do. A check that runs long gives way to the next message, so no script can freeze it.

mod client;
mod diagnostics;
mod document;
mod host;
mod lookup;
mod outline;
mod place;
mod requests;
mod wire;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as note, Notification as _};
use lsp_types::{LogMessageParams, MessageType, PublishDiagnosticsParams, Uri};
use serde_json::{Value as Json, json};

use crate::diagnostic::{Fault, error};
use crate::terminal::{Done, Fail};
use client::Client;
use document::Document;
use host::Workspace;
use place::LibraryCopy;
use wire::Outbox;

/// A message, or why one could not be read.
type Received = Result<Message, String>;

#[derive(Default)]
struct Server {
    outbox: Outbox,
    /// None until the editor has greeted us.
    client: Option<Client>,
    workspace: Arc<Workspace>,
    /// By the text of their addresses.
    documents: HashMap<String, Document>,
    libraries: LibraryCopy,
    is_shut_down: bool,
}

/// Serves one editor over standard input and output, until it leaves.
pub(crate) fn serve() -> Done {
    host::guard_memory();
    let mut server = Server::default();
    let inbox = listen(server.workspace.clone()).map_err(|_| no_editor())?;
    server.run(&inbox);
    if server.client.is_none() {
        return Err(no_editor().into());
    }
    // The protocol asks for status 1 if the editor leaves without a shutdown.
    if server.is_shut_down { Ok(()) } else { Err(Fail::Reported(1)) }
}

fn no_editor() -> Box<Fault> {
    error("lsp", "`toad lsp` did not get the messages that an editor sends.")
        .help("Have your editor start it. To check a file yourself, use `toad check`.")
}

/// Reads messages into a queue, and counts them, so that a check can tell that one waits.
fn listen(workspace: Arc<Workspace>) -> std::io::Result<Receiver<Received>> {
    let (sender, inbox) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = std::io::stdin().lock();
        let messages = std::iter::from_fn(|| wire::receive(&mut input));
        messages.inspect(|_| workspace.count_waiting(1)).all(|it| sender.send(it).is_ok())
    })?;
    Ok(inbox)
}

impl Server {
    fn run(&mut self, inbox: &Receiver<Received>) {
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
                // Someone has started us by hand, and is typing.
                Err(_) if self.client.is_none() => return,
                Err(why) => self.outbox.refuse(&why),
                Ok(Message::Request(request)) => {
                    let response = self.respond(request);
                    self.outbox.send(response);
                }
                Ok(Message::Notification(it)) if it.method == note::Exit::METHOD => return,
                Ok(Message::Notification(notification)) if self.client.is_some() => {
                    let method = notification.method.clone();
                    if let Err(cause) = self.notice(notification) {
                        self.log(format!("`{method}` could not be read: {cause}"));
                    }
                }
                Ok(_) => {}
            }
        }
    }

    fn log(&self, message: String) {
        let params = LogMessageParams { typ: MessageType::WARNING, message };
        self.outbox.send(Notification::new(note::LogMessage::METHOD.into(), params));
    }

    fn client(&self) -> &Client {
        static PLAINEST: Client = Client(Json::Null);
        self.client.as_ref().unwrap_or(&PLAINEST)
    }

    /// Asks to hear when a script changes on disk, since an open one may use it.
    fn watch_scripts(&self) {
        let options = json!({ "watchers": [{ "globPattern": "**/*.toad" }] });
        let method = note::DidChangeWatchedFiles::METHOD;
        let watch = json!({ "id": "scripts", "method": method, "registerOptions": options });
        let params = json!({ "registrations": [watch] });
        self.outbox.send(Request::new(0.into(), "client/registerCapability".into(), params));
    }

    fn respond(&mut self, Request { id, method, mut params }: Request) -> Response {
        self.outbox.mend_address(&mut params);
        let result = match method.as_str() {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "shut down already".into())),
            "initialize" => {
                let client = self.client.insert(Client(params["capabilities"].clone()));
                let about = json!({ "name": "toad", "version": env!("CARGO_PKG_VERSION") });
                Ok(json!({ "capabilities": requests::capabilities(client), "serverInfo": about }))
            }
            _ if self.client.is_none() => {
                Err((ErrorCode::ServerNotInitialized, "not initialized yet".into()))
            }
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

    fn notice(
        &mut self,
        Notification { method, mut params }: Notification,
    ) -> serde_json::Result<()> {
        self.outbox.mend_address(&mut params);
        match method.as_str() {
            note::Initialized::METHOD if self.client().watches_files_on_request() => {
                self.watch_scripts()
            }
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

    fn publish(&self, mut params: PublishDiagnosticsParams) {
        if !self.client().takes_related_places() {
            params.diagnostics.iter_mut().for_each(|it| it.related_information = None);
        }
        self.outbox.send(Notification::new(note::PublishDiagnostics::METHOD.into(), params));
    }
}

fn read<N: note::Notification>(params: Json) -> serde_json::Result<N::Params> {
    serde_json::from_value(params)
}
