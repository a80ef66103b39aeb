//! What each address gives.

use axum::body::Body;
use axum::extract::Query;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use fragloom::Result;
use serde::{Deserialize, Serialize};

use super::about::about;
use super::body::{Refusal, read_bytes, read_json};
use super::messages::MAX_MESSAGE_BYTES;
use super::{Server, advice, guard, manifest, progress, saving, socket};

const MAX_UPLOAD_BYTES: usize = 64 << 20;

/// The query that names a file or a draft.
#[derive(Deserialize)]
struct Named {
    #[serde(default)]
    name: String,
    /// The folder of an upload, the shader to import, or the id of a version.
    part: Option<String>,
}

pub fn router(server @ Server { guard, folder, drafts, .. }: &'static Server) -> Router {
    let asset = |kind, text: &'static str| get(([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text));
    let save = async move |body: Body| {
        let save = read_json(body, "the save").await?;
        on_disk(move || saving::save(folder, save)).await
    };
    let upload = async move |Query(Named { name, part }), body: Body| {
        let contents = read_bytes(body, &name, MAX_UPLOAD_BYTES).await?;
        on_disk(move || folder.upload(&part.unwrap_or_default(), &name, &contents)).await
    };
    let import = async move |Query(Named { name, part }), body: Body| {
        let json = read_bytes(body, &name, MAX_MESSAGE_BYTES).await?;
        on_disk(move || folder.import(&name, part.as_deref(), json)).await
    };
    let change_manifest = async move |body: Body| {
        let change = read_json(body, "the manifest").await?;
        on_disk(move || manifest::change(change)).await
    };
    let read_draft = move |Query(Named { name, .. })| on_disk(move || drafts.read(&name));
    let write_draft = async move |Query(Named { name, .. }), body: Body| {
        let write = read_json(body, "the draft").await?;
        on_disk(move || drafts.write(&name, write)).await
    };
    let version = move |Query(Named { name, part })| on_disk(move || drafts.version(&name, &part.unwrap_or_default()));
    let add_progress = async move |body: Body| {
        let more = read_json(body, "the progress").await?;
        on_disk(move || progress::add(drafts, more)).await
    };
    let complete = async move |body: Body| {
        let cursor = read_json(body, "the code").await?;
        on_disk(move || advice::completions(server, cursor)).await
    };
    let hover = async move |body: Body| {
        let cursor = read_json(body, "the code").await?;
        on_disk(move || advice::hover(server, cursor)).await
    };
    Router::new()
        .route("/", get(Html(bundled!("index.html").replace("{token}", &guard.token))))
        .route("/app.js", asset("text/javascript", bundled!("app.js")))
        .route("/app.css", asset("text/css", bundled!("app.css")))
        .route("/icon.svg", asset("image/svg+xml", bundled!("icon.svg")))
        .route("/about", get(async move || Json(about(server))))
        .route("/files", get(move || on_disk(move || Ok(folder.list()))).put(save))
        .route("/file", get(move |Query(Named { name, .. })| on_disk(move || folder.read(&name))))
        .route("/upload", post(upload))
        .route("/import", post(import))
        .route("/draft", get(read_draft).put(write_draft))
        .route("/drafts", get(move || on_disk(move || Ok(drafts.list()))))
        .route("/history", get(move |Query(Named { name, .. })| on_disk(move || Ok(drafts.history(&name)))))
        .route("/version", get(version))
        .route("/progress", post(add_progress))
        .route("/manifest", post(change_manifest))
        .route("/completions", post(complete))
        .route("/hover", post(hover))
        .route("/socket", get(async move |upgrade| socket::accept(server, upgrade)))
        .fallback((StatusCode::NOT_FOUND, "there is nothing here"))
        .layer(middleware::from_fn_with_state(guard, guard::screen))
}

/// Answers with what `work` gives. It runs on another thread, so that a slow disk holds up no frames.
async fn on_disk<T: Serialize>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Response, Refusal> {
    let answer = tokio::task::spawn_blocking(|| work().map(|value| Json(value).into_response())).await;
    let answer = answer.map_err(|panic| (StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()))?;
    answer.map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, error.message))
}
