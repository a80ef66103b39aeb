//! The `fragloom` command. It uses nothing but the library's public API.

mod adviser;
mod allocator;
mod arguments;
mod check;
mod devices;
mod equipment;
mod explain;
mod golden;
mod interrupt;
mod job;
mod lsp;
mod new;
mod progress;
mod render;
mod rendering;
mod report;
mod run;
#[cfg(feature = "serve")]
mod serve;
mod suite;
mod transfer;
mod usage;
mod watchdog;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use fragloom::Severity;

/// Runs Flitter, Shadertoy, LÖVE, WebGL and Trial shaders, and stacks them with filters, pictures and video.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Run,
}

#[derive(Subcommand)]
enum Command {
    /// Play scenes or shaders. This is the default, and takes Flitter's flags
    Run(run::Run),
    /// Write a scene or a shader to a file
    Render(render::Render),
    /// Describe a render as an Open Job Description template, for a farm
    Job(job::Job),
    /// Compare a suite of shaders and scenes with their golden pictures
    Test(suite::Suite),
    /// Compile everything and report every error, without drawing
    Check(check::Check),
    /// Print the dialect, the uniforms, the plan and the final GLSL, or a profile
    Explain(explain::Explain),
    /// Turn a Shadertoy project's JSON into a GLSL file for each tab, and a manifest
    Import(transfer::Import),
    /// Turn a project's manifest and GLSL files back into Shadertoy's JSON
    Export(transfer::Export),
    /// Write a small scene or shader to start from
    New(new::New),
    /// Print the script that completes this command's words in a shell
    Completions { shell: clap_complete::Shell },
    /// Open the playground: an editor beside a live picture, in the browser
    #[cfg(feature = "serve")]
    Serve(serve::Serve),
    /// Be a language server for an editor, on standard input and output
    Lsp(lsp::Lsp),
    /// List the renderers on this machine
    Devices {
        /// List MIDI ports instead
        #[arg(long)]
        midi: bool,
    },
}

fn main() -> ExitCode {
    allocator::keep_large_blocks();
    if let Some(mistake) = usage::mistake(&Cli::command(), &Vec::from_iter(std::env::args_os().skip(1))) {
        report::diagnostic(&mistake);
        return usage::STATUS.into();
    }
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(run) => run.execute(),
        Command::Render(render) => render.execute(),
        Command::Job(job) => job.execute(matches.subcommand_matches("job").unwrap_or(&matches)),
        Command::Test(suite) => suite.execute(),
        Command::Check(check) => check.execute(),
        Command::Explain(explain) => explain.execute(),
        Command::Import(import) => import.execute(),
        Command::Export(export) => export.execute(),
        Command::New(new) => new.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fragloom", &mut script);
            report::output(String::from_utf8_lossy(&script))
        }
        #[cfg(feature = "serve")]
        Command::Serve(serve) => serve.execute(),
        Command::Lsp(lsp) => lsp.execute(),
        Command::Devices { midi: true } => devices::list_midi(),
        Command::Devices { midi: false } => devices::list(),
    };
    let status = if interrupt::requested() { interrupt::STATUS.into() } else { ExitCode::SUCCESS };
    outcome.map(|()| status).unwrap_or_else(|error| {
        report::diagnostic(&error);
        if error.severity == Severity::Warning { status } else { ExitCode::FAILURE }
    })
}
