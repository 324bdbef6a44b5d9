//! Ctrl-C, and the other signals that ask a program to end.

use scenetext::output::OutputFile;

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Sees to it that they leave no half-written file.
pub fn clean_up_on_signals() {
    // This fails if one of them is ignored, as under `nohup`, and then they are all left as they are.
    let _ = ctrlc::try_set_handler(|| {
        OutputFile::discard_all();
        // A shell goes on with its loop unless the program dies of the signal. The handler can't be
        // taken off to raise it again, but a program that takes this one's place starts without it.
        #[cfg(unix)]
        let _ = std::os::unix::process::CommandExt::exec(
            std::process::Command::new("/bin/sh").args(["-c", "kill -INT $$"]),
        );
        std::process::exit(INTERRUPTED);
    });
}
