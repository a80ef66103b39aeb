//! Builds the playground's page, and hands it to the command. Without Node.js, it hands over the reason instead.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

const BUNDLE: [&str; 5] = ["index.html", "refused.html", "icon.svg", "app.js", "app.css"];
const SOURCES: [&str; 5] = ["src", "public", "content", "build.mjs", "package-lock.json"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_SERVE").is_none() {
        return;
    }
    let (page, out) = (Path::new("playground"), PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")));
    // A packaged crate has the bundle, and not its sources.
    let built = if page.join("package.json").exists() { build(page) } else { Ok(()) };
    let copy = |name| fs::copy(page.join("dist").join(name), out.join(name)).map(drop);
    let outcome = built.and_then(|()| BUNDLE.into_iter().try_for_each(copy).map_err(|cause| cause.to_string()));
    if let Err(cause) = outcome {
        BUNDLE.iter().for_each(|name| fs::write(out.join(name), "").expect("cargo's folder can be written"));
        println!("cargo::warning=`fragloom serve` will not work, as its page was not built: {cause}");
        println!("cargo::rustc-env=FRAGLOOM_PAGE_MISSING={cause}");
        // Installing Node.js changes one of these.
        println!("cargo::rerun-if-env-changed=PATH");
        let folders = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
        let watched = folders.into_iter().chain([page.join("node_modules")]).filter(|folder| folder.is_dir());
        watched.for_each(|folder| println!("cargo::rerun-if-changed={}", folder.display()));
    }
}

fn build(page: &Path) -> Result<(), String> {
    SOURCES.iter().for_each(|name| println!("cargo::rerun-if-changed={}", page.join(name).display()));
    let changed = |name| fs::metadata(page.join(name)).and_then(|metadata| metadata.modified()).ok();
    if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
        // `npm ci` starts from nothing, and must not take the linters and the test runner from one who has them.
        let tools = if page.join("node_modules/typescript").exists() { "--include=dev" } else { "--omit=dev" };
        npm(page, &["ci", tools, "--ignore-scripts", "--no-audit", "--no-fund"])?;
    }
    npm(page, &["run", "build"])
}

fn npm(page: &Path, arguments: &[&str]) -> Result<(), String> {
    let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    match command.args(arguments).current_dir(page).stdout(Stdio::null()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("`npm {}` failed", arguments[..2].join(" "))),
        Err(_) => Err("npm was not found".to_owned()),
    }
}
