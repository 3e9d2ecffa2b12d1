//! The REPL, through a pipe and through a real pseudo-terminal.

mod common;

use common::{Folder, Ran};

const NO_FLAGS: [&str; 0] = [];

fn piped(input: &str) -> Ran {
    Folder::new().pipe(input, NO_FLAGS).succeeds()
}

#[test]
fn a_pipe_gets_results_and_nothing_else() {
    piped("let x = [\n  1,\n  2,\n]\n\nsum(x) +\n  1\n_ * 2").quietly().prints("4\n8\n");
    piped("1\n:quit\n2\n").prints("1\n");
    piped("1\nexit\n2\n").prints("1\n");
    piped("[1,\n").complains("]");
}

#[test]
fn a_failed_input_changes_nothing() {
    piped("let x = 1\nx = 2; let y = 1 / (x - 2)\nx\ny\n").prints("1\n").complains("`y`");
}

#[test]
fn a_redefinition_reaches_its_callers_but_not_a_let() {
    let input = "fn a() => 1\nfn b() => a() + 1\nlet old = b()\nfn a() => 10\n[old, b()]\n";
    piped(input).quietly().prints("[2, 11]\n");
}

#[test]
fn the_dice_stand_beside_the_result() {
    let ran = Folder::new().pipe("2d6 + 10\n", ["--dice", "3,4"]).succeeds().mentions("2d6");
    assert!(ran.stdout.starts_with("17 ") && ran.stdout.lines().count() == 1, "{ran}");
}

#[test]
fn the_commands_see_what_was_typed() {
    let rules = "kind pet {}\npet \"Newt\" {}\nworld \"Bare\" { deny pet }\n## Doubles.\nfn f(x) => x * 2\n";
    let after = |input: &str| piped(&format!("{rules}{input}\n")).quietly();
    after(":doc f").mentions("Doubles.");
    after(":list pet").mentions("Newt");
    after(":odds f(\nd4)").mentions("25");
    after(":explain f(21)").mentions("f(x: 21)").mentions("42");
    after(":world").mentions("Bare");
    after(":world bare\nlen(pet.all())\n:world none\nlen(pet.all())").prints("0\n1\n");
    after(":help").mentions(":reload");
}

#[test]
fn a_wrong_command_says_what_is_right() {
    piped(":lod a\n").complains("`:load`");
    piped(":odds\n").complains(":odds CODE");
    piped(":seed x\n").complains("whole number");
    piped(":reload\n").complains(":load");
    piped(":world Nowhere\n1\n").complains("Nowhere").prints("1\n");
    Folder::new().pipe("1\n", ["--use", "nope.toad"]).fails(1).complains("nope.toad").prints("");
}

#[test]
fn a_seed_starts_the_dice_again() {
    let ran = piped(":seed 5\nd1000000\nd1000000\n:seed 5\nd1000000\n");
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert!(lines[0] == lines[2] && lines[0] != lines[1], "{ran}");
}

#[test]
fn the_time_limit_holds_for_each_input() {
    let input = "let x = 7\nwhile true { }\nlet n = 0; for i in 1..20000 { n += 1 }; x\n";
    Folder::new().pipe(input, ["--timeout", "1"]).succeeds().complains("time limit").prints("7\n");
}

#[test]
fn what_is_saved_runs_as_a_file() {
    let folder = Folder::new().file("base.toad", "let base = 100").file("out/keep.txt", "");
    let input = ":load base\nfn f() => 1\nnope\n## Better.\nfn f() => 2\n3 + 4\nlet x = _\nx += base\n\
                 :save out/my rules\n";
    folder.pipe(input, NO_FLAGS).succeeds();
    let saved = "use toad\nuse \"../base.toad\"\n\n## Better.\nfn f() => 2\n\nlet x = (3 + 4)\n\nx += base\n";
    assert_eq!(folder.read("out/my rules.toad"), saved);
}

#[test]
fn save_replaces_only_its_own_file_unless_told_to() {
    let folder = Folder::new().file("mine.toad", "# precious");
    folder.pipe("let x = 1\n:save mine.toad\n", NO_FLAGS).complains(":save! mine.toad");
    folder.pipe(":load mine\n:save! mine\n", NO_FLAGS).complains("would lose");
    assert_eq!(folder.read("mine.toad"), "# precious");
    folder.pipe("let x = 1\n:save! mine\nlet y = 2\n:save mine\n", NO_FLAGS).quietly();
    assert!(folder.read("mine.toad").contains("let y = 2"));
}

#[cfg(unix)]
mod terminal {
    use std::process::Command;

    use rexpect::session::{PtySession, spawn_command};

    use super::{Folder, NO_FLAGS};

    /// A person at a terminal.
    struct Seat(PtySession);

    fn plain(folder: &Folder) -> Command {
        let mut command = folder.command(NO_FLAGS);
        command.env("NO_COLOR", "1");
        command
    }

    impl Seat {
        fn at(mut command: Command) -> Seat {
            command.env("TERM", "xterm");
            Seat(spawn_command(command, Some(60_000)).unwrap())
        }

        /// Gives what came before the text.
        #[track_caller]
        fn sees(&mut self, text: &str) -> String {
            self.0.exp_string(text).unwrap()
        }

        fn presses(&mut self, keys: &str) -> &mut Seat {
            self.0.send(keys).unwrap();
            self.0.flush().unwrap();
            self
        }

        /// Types once the editor has taken over the keyboard, which it shows by asking for pastes.
        #[track_caller]
        fn types(&mut self, keys: &str) -> &mut Seat {
            self.sees("\x1b[?2004h");
            self.presses(keys)
        }

        fn leaves(mut self) {
            self.types("\x04").0.exp_eof().unwrap();
        }
    }

    #[test]
    fn the_greeting_suggests_things_that_work() {
        let folder = Folder::new();
        let mut seat = Seat::at(plain(&folder));
        seat.sees("try:");
        let tips = seat.sees("Tab completes");
        let tips: Vec<_> =
            tips.trim().lines().map(|it| it.trim().split("  ").next().unwrap()).collect();
        assert_eq!(tips.len(), 3);
        for tip in tips {
            assert_ne!(folder.pipe(tip, NO_FLAGS).succeeds().quietly().stdout, "");
        }
        seat.leaves();
    }

    #[test]
    fn an_input_goes_on_until_it_is_whole_and_comes_back_next_time() {
        let folder = Folder::new();
        let mut seat = Seat::at(plain(&folder));
        seat.types("sum([600,\r66])\r").sees("\n666");
        seat.types("[1,\r\r\r").sees("]");
        seat.leaves();
        let mut seat = Seat::at(plain(&folder));
        seat.types("\x10\x10\r").sees("\n666");
        seat.leaves();
    }

    #[test]
    fn tab_completes_names_fields_entries_and_commands() {
        let rules = "kind pet { longevity: Number }\npet \"Great Newt\" { longevity: 777 }\n\
                     let familiar = { appetite: 888 }";
        let folder = Folder::new().file("menagerie.toad", rules);
        let mut seat = Seat::at(plain(&folder));
        seat.types(":lo\t mena\t\r").sees("Loaded menagerie.toad");
        seat.types("famil\t.\t\r").sees("\n888");
        seat.types("pet(\"gre\t).lon\t\r").sees("\n777");
        seat.leaves();
    }

    #[test]
    fn a_completion_that_never_ends_gives_up() {
        let rules = "fn spin() { while true { } }\nkind pet { mood = spin() }";
        let folder = Folder::new().file("pets.toad", rules);
        let mut seat = Seat::at(plain(&folder));
        seat.types(":load pets\r").types("let newt = pet.new(name: \"Newt\")\r");
        seat.types("newt.mood.\t\x156 * 7\r").sees("\n42");
        seat.leaves();
    }

    #[test]
    fn ctrl_c_stops_a_runaway_or_drops_a_line_and_loses_nothing() {
        let folder = Folder::new();
        let mut seat = Seat::at(plain(&folder));
        seat.types("let gold = 40\r");
        seat.types("gold = 0; print(111 * 5); while true { }\r").sees("555");
        seat.presses("\x03").sees("Stopped");
        seat.types("gold = 1\x03");
        seat.types("gold + 2\r").sees("\n42");
        seat.leaves();
    }

    #[test]
    fn a_second_ctrl_c_leaves_work_that_cannot_pause() {
        // Just inside the limit on a file, since a larger one is refused at once.
        let folder = Folder::new().file("dense.toad", "1;".repeat(2_900_000));
        let mut seat = Seat::at(plain(&folder));
        seat.types(":load dense\r").sees("\x1b[?2004l");
        // Loading gives no sign that it has begun.
        std::thread::sleep(std::time::Duration::from_secs(2));
        seat.presses("\x03").sees("Still stopping");
        assert!(seat.presses("\x03").0.exp_eof().unwrap().contains("Stopped"));
    }

    #[test]
    fn reload_reads_the_files_again() {
        let folder = Folder::new().file("a.toad", "use \"b.toad\"\nfn f() => g() + 1");
        folder.write("b.toad", "fn g() => 100");
        let mut seat = Seat::at(plain(&folder));
        seat.types(":load a\r").types("fn h() => f()\r").types("h()\r").sees("\n101");
        folder.write("a.toad", "use \"b.toad\"\nfn f() => g() + 2");
        folder.write("b.toad", "fn g() => 200");
        seat.types(":reload\r").types("h()\r").sees("\n202");
        folder.write("b.toad", "fn g() => (");
        seat.types(":reload\r").sees("b.toad");
        seat.types("h() + 1\r").sees("\n203");
        seat.leaves();
    }

    #[test]
    fn colour_is_for_terminals_that_want_it() {
        let folder = Folder::new();
        let mut seat = Seat::at(folder.command(NO_FLAGS));
        seat.types("let x = 3d6\r").sees("\x1b[1;36m3d6");
        seat.leaves();
        let error = |no_colour: &str| {
            let mut command = folder.command(["nope"]);
            command.env("NO_COLOR", no_colour);
            Seat::at(command).0.exp_eof().unwrap()
        };
        assert!(error("").contains('\x1b') && !error("1").contains('\x1b'));
    }

    #[test]
    fn a_damaged_history_is_kept_and_still_serves() {
        let damaged = b"\"300 + 33\"\n\xff\xfe\x00junk\n\"cut sho";
        let folder = Folder::new().file(".history", damaged);
        let mut seat = Seat::at(plain(&folder));
        seat.sees("damaged");
        seat.types("\x10\r").sees("\n333");
        seat.types("4 * 111\r").sees("\n444");
        seat.leaves();
        let history = std::fs::read(folder.path(".history")).unwrap();
        assert_eq!(history, [&damaged[..], b"\n\"4 * 111\""].concat());
    }

    #[test]
    fn a_missing_home_costs_only_the_history() {
        let folder = Folder::new();
        let mut command = plain(&folder);
        command.env_remove("TOAD_HISTORY").env("HOME", folder.path("gone"));
        let mut seat = Seat::at(command);
        seat.sees("no home folder");
        seat.types("6 * 7\r").sees("\n42");
        seat.leaves();
    }

    #[test]
    fn a_long_simulation_shows_its_progress_until_ctrl_c() {
        let folder = Folder::new();
        let mut seat = Seat::at(folder.command(["sim", "d6", "-n", "200000000"]));
        seat.sees("%");
        seat.presses("\x03").sees("Stopped");
    }
}
