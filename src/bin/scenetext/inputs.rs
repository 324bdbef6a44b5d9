//! The images that the PATH arguments stand for.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use scenetext::input::{Decoder, image_files};
use scenetext::output::OutputFolder;
use scenetext::{Error, Result};

pub struct Input {
    pub path: PathBuf,
    /// If it was found in a folder, the way from that to its own.
    pub subfolder: Option<PathBuf>,
    /// The file itself, if it came on standard input.
    pub bytes: Option<Vec<u8>>,
}

pub type Inputs = Box<dyn Iterator<Item = Result<Input>> + Send>;

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Input {
    /// The way from `folder` to the image's own, if it is in or below that.
    pub fn below(&self, folder: &Path) -> Option<PathBuf> {
        let own = Path::new(".").join(self.path.parent().filter(|_| self.bytes.is_none())?);
        let by = |resolve: fn(&Path) -> io::Result<PathBuf>| {
            let way = resolve(&own).ok()?.strip_prefix(resolve(folder).ok()?).ok()?.to_owned();
            way.iter().all(|part| part != "..").then_some(way)
        };
        // As it is typed first, since a subfolder may be a link to somewhere else.
        by(|path| std::path::absolute(path)).or_else(|| by(Path::canonicalize))
    }
}

pub fn inputs_of(path: PathBuf) -> Inputs {
    if !is_stdin(&path) {
        return Box::new(files_of(&path).into_iter());
    }
    // Put off until it is reached, since it waits for the first bytes.
    let failed = |error: Error| -> Inputs { Box::new([Err(error.in_file("-"))].into_iter()) };
    Box::new(std::iter::once_with(standard_input).flat_map(move |inputs| inputs.unwrap_or_else(failed)))
}

fn files_of(path: &Path) -> Vec<Result<Input>> {
    let input = |file: PathBuf| {
        let subfolder = file.strip_prefix(path).ok().and_then(Path::parent).map(Path::to_owned);
        Input { path: file, subfolder, bytes: None }
    };
    image_files(path).into_iter().map(|file| file.map(input)).collect()
}

/// No path has a zero byte, and every image has one near its start, unless a line ends before that.
fn is_binary(start: &[u8]) -> bool {
    start.contains(&0)
        || [&b"\x89PNG\r"[..], b"\xff\xd8\xff", b"%PDF-"].iter().any(|mark| start.starts_with(mark))
}

fn standard_input() -> Result<Inputs> {
    /// Enough to tell any format by.
    const START: usize = 64;
    let (mut stdin, mut start) = (BufReader::new(io::stdin()), Vec::new());
    // No more than a line is waited for, since the next path may come only when this one is answered.
    stdin.by_ref().take(START as u64).read_until(b'\n', &mut start)?;
    if !is_binary(&[&start, &stdin.buffer()[..stdin.buffer().len().min(START - start.len())]].concat()) {
        return Ok(listed(io::Cursor::new(start).chain(stdin)));
    }
    stdin.by_ref().take((START - start.len()) as u64).read_to_end(&mut start)?;
    // A film is refused before it fills the memory.
    if let Err(error @ Error::UnsupportedImage(_)) = Decoder::default().decode(&start) {
        return Err(error);
    }
    stdin.read_to_end(&mut start)?;
    Ok(Box::new([Ok(Input { path: "-".into(), subfolder: None, bytes: Some(start) })].into_iter()))
}

fn path_of(bytes: &[u8]) -> PathBuf {
    cfg_select! {
        unix => <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into(),
        _ => String::from_utf8_lossy(bytes).into_owned().into(),
    }
}

fn listed(list: impl BufRead + Send + 'static) -> Inputs {
    // A failure to read ends the list.
    let mut readable = true;
    let lines = list.split(b'\n').take_while(move |line| std::mem::replace(&mut readable, line.is_ok()));
    Box::new(lines.flat_map(|line| {
        let line = match &line {
            Ok(line) => line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line),
            Err(error) => {
                return vec![Err(Error::Io(io::Error::new(error.kind(), error.to_string())).in_file("-"))];
            }
        };
        // Spaces around a path are a slip of the hand, unless the file really has them.
        if path_of(line).exists() {
            return files_of(&path_of(line));
        }
        let paths = line.split(|&byte| byte == b'\r').map(<[u8]>::trim_ascii).filter(|path| !path.is_empty());
        paths.flat_map(|path| files_of(&path_of(path))).collect()
    }))
}

/// Leaves out what earlier runs saved in `folders`. Such a file stays if it is asked for by name,
/// and the image that it was made of is not, as it would be by `*.png`.
pub fn without_outputs<'a>(
    mut inputs: Vec<Result<Input>>,
    folders: impl Iterator<Item = &'a PathBuf>,
) -> Result<Vec<Result<Input>>> {
    for folder in folders.filter(|folder| folder.is_dir()) {
        let paths: Vec<_> = inputs.iter().flatten().map(|input| input.path.as_path()).collect();
        let known = inputs.iter().flatten().zip(OutputFolder::create(folder, [])?.earlier_outputs(&paths));
        let outputs: HashSet<_> = known
            .filter(|(input, output)| {
                output.is_some_and(|with_its_image| with_its_image || input.subfolder.is_some())
            })
            .map(|(input, _)| input.path.clone())
            .collect();
        inputs.retain(|input| !input.as_ref().is_ok_and(|input| outputs.contains(&input.path)));
        if inputs.is_empty() && !outputs.is_empty() {
            let cause =
                io::Error::other("the only images are earlier outputs: name another folder to save in");
            return Err(Error::from(cause).in_file(folder));
        }
    }
    Ok(inputs)
}
