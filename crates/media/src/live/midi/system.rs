//! The MIDI ports of macOS and Windows.

use std::time::Instant;

use midir::{MidiInput, MidiInputConnection, MidiOutput, MidiOutputConnection};

use super::{Driver, Inlet, Port};

const CLIENT_NAME: &str = "fragloom";

#[derive(Default)]
pub struct System {
    /// It only lists ports. CoreMIDI stops working for a process that lets go of its last client.
    lookout: Option<MidiInput>,
}

struct Opened {
    _input: MidiInputConnection<Inlet>,
    output: Option<MidiOutputConnection>,
}

impl Driver for System {
    fn ports(&mut self) -> Vec<String> {
        self.lookout = self.lookout.take().or_else(|| MidiInput::new(CLIENT_NAME).ok());
        let names = |input: &MidiInput| Vec::from_iter(input.ports().iter().flat_map(|port| input.port_name(port)));
        self.lookout.as_ref().map(names).unwrap_or_default()
    }

    fn open(&mut self, name: &str, inlet: Inlet) -> Result<Box<dyn Port>, String> {
        let input = MidiInput::new(CLIENT_NAME).map_err(|cause| cause.to_string())?;
        let port = input.ports().into_iter().find(|port| input.port_name(port).is_ok_and(|own| own == name));
        let take = |_, bytes: &[u8], inlet: &mut Inlet| inlet.take(bytes, Instant::now());
        let input = input.connect(&port.ok_or("it has gone")?, "in", take, inlet).map_err(|cause| cause.to_string())?;
        let output = MidiOutput::new(CLIENT_NAME).ok().and_then(|output| {
            let port = output.ports().into_iter().find(|port| output.port_name(port).is_ok_and(|own| own == name))?;
            output.connect(&port, "out").ok()
        });
        Ok(Box::new(Opened { _input: input, output }))
    }
}

impl Port for Opened {
    fn send(&mut self, message: [u8; 3]) {
        if let Some(output) = &mut self.output {
            output.send(&message).ok();
        }
    }

    /// One that is unplugged leaves the list.
    fn is_open(&self) -> bool {
        true
    }
}
