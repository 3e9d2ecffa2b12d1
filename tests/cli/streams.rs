//! Pipes, full disks, large inputs, and commands that keep running.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::common::{Folder, Ran, toad};

/// A running `toad`, which is ended with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn start(mut command: Command) -> (Child, Lines<BufReader<ChildStdout>>) {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    (child, lines)
}

/// Starts `toad`, and gives a way to wait for a line of its output.
fn follow(command: Command) -> (Running, impl Fn(&str)) {
    let (child, lines) = start(command);
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let wait_for = move |wanted: &str| {
        while receiver.recv_timeout(Duration::from_secs(60)).expect(wanted) != wanted {}
    };
    (Running(child), wait_for)
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for line in [&["while true { print(1) }"][..], &["roll", "d6", "-n", "1000000000"]] {
        let (child, mut lines) = start(folder.command([line, &["--timeout", "60"]].concat()));
        lines.next().unwrap().unwrap();
        drop(lines);
        Ran::from_output(line.join(" "), child.wait_with_output().unwrap()).succeeds().quietly();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output = folder.command(["1"]).stdout(full).output().unwrap();
    Ran::from_output("toad 1".into(), output).fails(1).complains("the disk is full");
}

#[test]
fn output_arrives_while_the_script_still_runs() {
    let folder = Folder::new();
    let (_running, wait_for) = follow(folder.command(["print(\"begun\"); while true { }"]));
    wait_for("begun");
}

#[test]
fn a_pipe_gets_no_colour_and_no_control_codes() {
    toad(["odds", "2d6"]).succeeds().omits("\x1b");
    toad(["nope"]).fails(1).omits("\x1b");
    toad(["print(\"a\x1b[2Jb\"); \"c\x1b]0;d\x07\""]).omits("\x1b").omits("\x07");
}

#[test]
fn a_source_over_the_limit_is_refused() {
    let large = vec![b' '; (16 << 20) + 1];
    let folder = Folder::new().file("a.toad", &large);
    folder.toad(["a.toad"]).fails(1).complains("16 MB");
    folder.pipe(&large, ["-"]).fails(1).complains("16 MB");
}

#[test]
fn watch_follows_used_files_through_a_mistake() {
    let folder = Folder::new().file("a.toad", "use \"b.toad\"\nx").file("b.toad", "let x = 1");
    let (_running, wait_for) = follow(folder.command(["a.toad", "--watch", "--json"]));
    wait_for(r#"{"value":1}"#);
    folder.write("b.toad", "let x = (");
    std::thread::sleep(Duration::from_millis(400));
    folder.write("b.toad", "let x = 200");
    wait_for(r#"{"value":200}"#);
}

#[test]
fn watch_sees_a_new_file_in_a_folder() {
    let folder = Folder::new().file("a.toad", "1");
    let (_running, wait_for) = follow(folder.command(["check", "--watch"]));
    wait_for("No problems in 1 file.");
    folder.write("sub/b.toad", "2");
    wait_for("No problems in 2 files.");
}

#[test]
fn watch_needs_a_file() {
    toad(["d6", "--watch"]).fails(2).complains("nothing to watch");
}

#[test]
fn a_failed_test_fails_even_when_the_reader_has_left() {
    let script = "test 'long' { for n in 1..100000 { print(n) } }\ntest 'wrong' { assert 1 == 2 }";
    let folder = Folder::new().file("a.toad", script);
    let (mut child, mut lines) = start(folder.command(["test", "a.toad"]));
    assert_eq!(lines.next().unwrap().unwrap(), "1");
    drop(lines);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[cfg(unix)]
#[test]
fn only_a_real_script_is_read_or_written_under_a_scripts_name() {
    let folder = Folder::new().file("diary.txt", "let   private=1").file("t.csv", "d2,x\n1,a\n2,b");
    std::os::unix::fs::symlink("diary.txt", folder.path("link.toad")).unwrap();
    assert!(Command::new("mkfifo").arg(folder.path("pipe.toad")).status().unwrap().success());
    for (name, cause) in [("link.toad", "not a script"), ("pipe.toad", "not a file")] {
        let used = format!("use \"{name}\"");
        for line in [
            &["run", name][..],
            &["run", &used],
            &["run", "1", "--use", name],
            &["run", "1", "--world", name],
            &["fmt", name],
            &["check", "."],
            &["test", name],
            &["import", "table", "t.csv", "-o", name, "--replace"],
        ] {
            let ran = folder.toad(line).fails(1).complains(cause);
            assert!(!ran.stderr.contains("private"), "{ran}");
        }
    }
    assert_eq!(folder.read("diary.txt"), "let   private=1");
}
