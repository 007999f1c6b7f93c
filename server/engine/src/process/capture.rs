//! Collects a command's output. Of a very long one, only the start and the end are kept.

use std::collections::VecDeque;
use std::io::{PipeReader, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard};

/// This much is kept of the start of the output, and as much again of its end.
const KEPT_BYTES: usize = 4 << 20;

#[derive(Clone, Default)]
pub struct Capture(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Capture {
    /// The receiver gets a message once the pipe has been read to its end.
    pub fn read_in_background(&self, mut pipe: PipeReader) -> Receiver<()> {
        let (sender, end_of_output) = mpsc::channel();
        let capture = self.clone();
        std::thread::spawn(move || {
            let mut chunk = vec![0; 64 << 10];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                capture.kept().push(&chunk[..length]);
            }
            let _ = sender.send(());
        });
        end_of_output
    }

    /// Returns what has been read so far, without terminal escapes.
    pub fn take_text(self) -> String {
        let Kept { mut head, tail } = std::mem::take(&mut *self.kept());
        head.extend(tail);
        anstream::adapter::strip_str(&String::from_utf8_lossy(&head)).to_string()
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Kept {
    fn push(&mut self, bytes: &[u8]) {
        let room_in_head = KEPT_BYTES - self.head.len();
        let (head, tail) = bytes.split_at(bytes.len().min(room_in_head));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.tail.drain(..excess);
    }
}
