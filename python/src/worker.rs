//! An engine stays on the thread that made it. This gives it one of its own, so that any thread of Python's can use it.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use fragloom::{DeviceWaits, Diagnostic, Engine, EngineOptions, Filter, Message, Options, Result};
use pyo3::prelude::*;

use crate::{ShaderWarning, raised};

/// How often a call looks for Ctrl-C.
const INTERVAL: Duration = Duration::from_millis(100);
/// As much as the command's own thread has.
const STACK_BYTES: usize = 8 << 20;

type Order = Box<dyn FnOnce(&mut Filter) + Send>;

pub struct Worker {
    orders: Sender<Order>,
    waits: DeviceWaits,
}

enum Reply<T> {
    Print(String),
    Warning(String),
    Done(Result<T>),
}

impl Worker {
    pub fn start(engine: EngineOptions, path: PathBuf, options: Options, fps: Option<f64>) -> Result<Self> {
        let ((orders, ordered), (opened, outcome)) = (mpsc::channel::<Order>(), mpsc::channel());
        let work = move || match Engine::new(&engine).and_then(|engine| Filter::open(engine, &path, options, fps)) {
            Ok(mut filter) => {
                opened.send(Ok(DeviceWaits::of_this_thread())).ok();
                ordered.into_iter().for_each(|order| order(&mut filter));
            }
            Err(error) => drop(opened.send(Err(error))),
        };
        let thread = thread::Builder::new().name("fragloom".to_owned()).stack_size(STACK_BYTES);
        thread.spawn(work).map_err(|cause| Diagnostic::error(format!("cannot start a thread: {cause}")))?;
        Ok(Self { orders, waits: outcome.recv().map_err(|_| crashed())?? })
    }

    /// The interpreter's lock is released while it waits.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Filter) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (reply, replies) = mpsc::channel();
        let order = move |filter: &mut Filter| {
            let aside = reply.clone();
            filter.session.engine.on_message(move |message| {
                drop(aside.send(match message {
                    Message::Print(line) => Reply::Print(line.to_owned()),
                    Message::Warning(warning) => Reply::Warning(warning.report(false)),
                }));
            });
            reply.send(Reply::Done(work(filter))).ok();
        };
        self.orders.send(Box::new(order)).map_err(|_| raised(crashed()))?;
        let replies = Mutex::new(replies);
        loop {
            match py.detach(|| replies.lock().expect("nothing else holds it").recv_timeout(INTERVAL)) {
                Ok(Reply::Done(outcome)) => return outcome.map_err(raised),
                Ok(Reply::Print(line)) => drop(py.import("builtins")?.call_method1("print", (line,))?),
                Ok(Reply::Warning(text)) => {
                    drop(py.import("warnings")?.call_method1("warn", (text, py.get_type::<ShaderWarning>()))?)
                }
                Err(RecvTimeoutError::Disconnected) => return Err(raised(crashed())),
                Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| {
                    self.waits.stop(Diagnostic::error("the frame was interrupted"));
                })?,
            }
        }
    }
}

fn crashed() -> Diagnostic {
    Diagnostic::error("this effect's thread has crashed, which is a fault in fragloom")
}
