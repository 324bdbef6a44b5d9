//! Remembers which image each file in a folder of outputs was made of.
//!
//! The files can't tell, since a redacted picture may carry no trace of its source. Nor does the
//! ledger name any: it has only digests, so it can be published with them.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const NAME: &str = ".scenetext";

/// FNV-1a, which unlike the standard hasher is the same in every release.
pub(super) fn digest(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// One line of the ledger, as digests.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) name: u64,
    /// With this, an entry lapses when its file is changed by anything else.
    pub(super) content: u64,
    pub(super) image: u64,
}

/// It is only ever added to, and later entries overrule earlier ones. If it can't be read or written,
/// nothing is known, and so nothing is replaced.
#[derive(Debug)]
pub(super) struct Ledger {
    path: PathBuf,
    /// How many of its bytes are in the maps.
    read: u64,
    by_name: HashMap<u64, u64>,
    by_file: HashMap<[u64; 2], u64>,
}

impl Ledger {
    /// Nothing is read until it is asked for, which in a run that only makes new files is never.
    pub(super) fn new(folder: &Path) -> Self {
        Self { path: folder.join(NAME), read: 0, by_name: HashMap::new(), by_file: HashMap::new() }
    }

    /// Reads what this process or another has added.
    pub(super) fn refresh(&mut self) {
        let _ = File::open(&self.path).and_then(|file| self.read_from(&file));
    }

    fn read_from(&mut self, mut file: &File) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.read))?;
        let (mut reader, mut line) = (BufReader::new(file), Vec::new());
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            self.read += line.len() as u64;
            let text = String::from_utf8_lossy(&line);
            let fields: Result<Vec<_>, _> =
                text.split_whitespace().map(|hex| u64::from_str_radix(hex, 16)).collect();
            if let Ok(&[name, content, image]) = fields.as_deref() {
                self.by_name.insert(name, image);
                self.by_file.insert([name, content], image);
            }
            line.clear();
        }
        Ok(())
    }

    /// The image that last had this name.
    pub(super) fn holder(&self, name: u64) -> Option<u64> {
        self.by_name.get(&name).copied()
    }

    /// The image that this very file was made of.
    pub(super) fn source(&self, name: u64, content: u64) -> Option<u64> {
        self.by_file.get(&[name, content]).copied()
    }

    /// Keeps other processes from saving in the folder until the result is dropped.
    pub(super) fn lock(&mut self) -> Locked<'_> {
        let file = File::options().read(true).append(true).create(true).open(&self.path).ok();
        // Some network file systems have no locks.
        let _ = file.as_ref().map(File::lock);
        Locked { ledger: self, file }
    }
}

pub(super) struct Locked<'a> {
    ledger: &'a mut Ledger,
    file: Option<File>,
}

impl Locked<'_> {
    /// The ledger as it is now. On Windows, only the handle that has the lock can read it.
    pub(super) fn current(&mut self) -> &Ledger {
        let _ = self.file.as_ref().map(|file| self.ledger.read_from(file));
        self.ledger
    }

    pub(super) fn add(&mut self, mut entries: Vec<Entry>) -> io::Result<()> {
        entries.retain(|entry| {
            [self.ledger.holder(entry.name), self.ledger.source(entry.name, entry.content)]
                != [Some(entry.image); 2]
        });
        let line = |Entry { name, content, image }| format!("{name:016x} {content:016x} {image:016x}\n");
        let text: String = entries.into_iter().map(line).collect();
        self.file.as_mut().map_or(Ok(()), |file| file.write_all(text.as_bytes()))
    }
}
