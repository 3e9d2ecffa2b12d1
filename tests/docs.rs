//! Runs the code in README.md and docs/, and compares what it prints with what the pages show.
//! `TOAD_REFRESH=1 cargo test --test docs` rewrites the shown outputs and docs/reference/.
//!
//! | Block | Meaning |
//! |---|---|
//! | `toad` | a whole script, run as `example.toad` with `--seed 1` |
//! | `output` | what the script before it prints, standard output first; only then may it fail |
//! | `toad file=NAME`, `csv file=NAME` | saved for later blocks of the page |
//! | `console` | each `$ toad …` line is run; under it, a line `…` stands for any lines |
//! | `prompt` | one evening of the page's campaign, from seed 1; each `toad> ` line is typed |
//! | `toad fragment`, and any other | not run |

mod common;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use common::{
    Folder, Ran, is_refreshing, project_files, root, saved_or_refreshed, toad_in_project, words,
};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use toadscript::{Diagnostic, Engine, Failure, Host, Prompt, Settings, with_deep_stack};

struct Block {
    info: String,
    text: String,
    heading: String,
    /// The lines between its fences, from 0.
    lines: Range<usize>,
}

fn blocks(page: &str) -> Vec<Block> {
    let (mut blocks, mut heading) = (Vec::new(), "the top");
    let mut events = Parser::new(page).into_offset_iter();
    while let Some((event, place)) = events.next() {
        match event {
            Event::Start(Tag::Heading { .. }) => heading = page[place].trim(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let parts = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(part) => Some(part.to_string()),
                    _ => None,
                });
                let text: String = parts.collect();
                let first = page[..place.start].matches('\n').count() + 1;
                let lines = first..first + text.lines().count();
                blocks.push(Block { info: info.to_string(), text, heading: heading.into(), lines });
            }
            _ => {}
        }
    }
    blocks
}

/// Whether the lines are those shown, where `…` stands for any lines.
fn fits(shown: &[&str], real: &[&str]) -> bool {
    match shown.split_first() {
        None => real.is_empty(),
        Some((line, rest)) if line.trim() == "…" => {
            (0..=real.len()).any(|at| fits(rest, &real[at..]))
        }
        Some((line, rest)) => real.first() == Some(line) && fits(rest, &real[1..]),
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

/// The text to show for a run: the old one if it is still true.
fn shown_for(ran: &Ran, shown: &str) -> String {
    let real = format!("{}{}", ran.stdout, ran.stderr);
    let (old, new) = (lines(shown), lines(&real));
    if fits(&old, &new) {
        return shown.into();
    }
    // A page that shows only the start and the end of an output goes on doing so.
    let is_gap = |line: &&str| line.trim() == "…";
    let kept = match (old.iter().position(is_gap), old.iter().rev().position(is_gap)) {
        (Some(head), Some(tail)) if (1..new.len()).contains(&(head + tail)) => {
            [&new[..head], &["…"], &new[new.len() - tail..]].concat()
        }
        _ => new,
    };
    let gap = if shown.ends_with("\n\n") { "\n" } else { "" };
    kept.iter().map(|line| format!("{line}\n")).collect::<String>() + gap
}

fn run_console(folder: &Folder, block: &str) -> Result<String, String> {
    let mut fresh = String::new();
    let mut rest = block;
    while let Some((line, after)) = rest.split_once('\n') {
        let end =
            if after.starts_with("$ ") { Some(0) } else { after.find("\n$ ").map(|at| at + 1) };
        let (shown, next) = after.split_at(end.unwrap_or(after.len()));
        let line_words = words(line);
        let (args, target) = match line_words.as_slice() {
            [all @ .., arrow, target] if arrow == ">" => (all, Some(target)),
            all => (all, None),
        };
        if !args.starts_with(&["$".into(), "toad".into()]) {
            return Err(format!("`{line}` is no `$ toad` line; use an `sh` block for it"));
        }
        let mut ran = folder.toad(&args[2..]);
        if let Some(target) = target {
            folder.write(target, std::mem::take(&mut ran.stdout));
        }
        fresh += &format!("{line}\n{}", shown_for(&ran, shown));
        rest = next;
    }
    Ok(fresh)
}

/// Collects what a terminal would show.
#[derive(Default)]
struct Screen(Mutex<String>);

impl Host for Screen {
    fn print(&self, text: &str) {
        self.0.lock().unwrap().extend(text.lines().map(|line| format!("{}\n", line.trim_end())));
    }

    fn warn(&self, warning: &Diagnostic) {
        self.print(&warning.render(80, false));
    }
}

fn run_prompt(folder: &Folder, block: &str) -> Result<String, Failure> {
    let (screen, mut settings) = (Arc::<Screen>::default(), Settings::default());
    settings.seed = 1;
    let stored = fs::read_to_string(folder.path("campaign.json")).unwrap_or_default();
    let mut prompt = Prompt::open(Engine::new(screen.clone(), settings), &stored, Path::new(""))?;
    for typed in block.lines().filter_map(|line| line.strip_prefix("toad> ")) {
        screen.print(&format!("toad> {typed}"));
        screen.print(&prompt.take(typed)?.text());
    }
    folder.write("campaign.json", prompt.campaign()?);
    Ok(screen.0.lock().unwrap().clone())
}

/// Runs one block. Gives the block that shows its output, if any, and the true text for that.
fn run_block<'b>(
    folder: &Folder,
    block: &'b Block,
    next: Option<&'b Block>,
) -> Result<Option<(&'b Block, String)>, String> {
    if let Some((_, name)) = block.info.split_once(" file=") {
        folder.write(name, &block.text);
    } else if block.info == "console" {
        return Ok(Some((block, run_console(folder, &block.text)?)));
    } else if block.info == "prompt" {
        let evening = || run_prompt(folder, &block.text).map_err(|failure| failure.to_string());
        return Ok(Some((block, with_deep_stack(evening).unwrap()?)));
    } else if block.info == "toad" {
        folder.write("example.toad", &block.text);
        let ran = folder.toad(["run", "example.toad", "--seed", "1"]);
        if let Some(output) = next.filter(|next| next.info == "output") {
            return Ok(Some((output, shown_for(&ran, &output.text))));
        } else if ran.status != Some(0) || !ran.stderr.is_empty() {
            return Err(format!("the script complains, and no output is shown:\n{ran}"));
        }
    } else if block.info.starts_with("toad") && block.info != "toad fragment" {
        return Err(format!("`{}` is no kind of block", block.info));
    }
    Ok(None)
}

/// What is wrong with a page, and the page with true outputs.
fn examine(name: &Path, page: &str, folder: &Folder) -> (Vec<String>, Vec<String>, String) {
    let blocks = blocks(page);
    let (mut broken, mut stale, mut changes) = (Vec::new(), Vec::new(), Vec::new());
    for (index, block) in blocks.iter().enumerate() {
        let place = format!("{}:{}, under {}", name.display(), block.lines.start, block.heading);
        let follows_script = index > 0 && blocks[index - 1].info == "toad";
        match run_block(folder, block, blocks.get(index + 1)) {
            Ok(Some((output, fresh))) if fresh != output.text => {
                stale.push(format!("{place}: the page shows\n{}but it is\n{fresh}", output.text));
                changes.push((output.lines.clone(), fresh));
            }
            Ok(_) if block.info == "output" && !follows_script => {
                broken.push(format!("{place}: this output follows no script"));
            }
            Ok(_) => {}
            Err(fault) => broken.push(format!("{place}: {fault}")),
        }
    }
    let mut page: Vec<String> = page.lines().map(String::from).collect();
    for (lines, fresh) in changes.into_iter().rev() {
        let fence = &page[lines.start - 1];
        let indent = fence[..fence.len() - fence.trim_start().len()].to_string();
        page.splice(lines, fresh.lines().map(|line| format!("{indent}{line}").trim_end().into()));
    }
    (broken, stale, page.join("\n") + "\n")
}

#[test]
fn the_pages_show_what_their_code_prints() {
    let mut pages = project_files("docs", "md");
    pages.retain(|page| !page.starts_with("docs/reference"));
    pages.push("README.md".into());
    // TOAD_PAGE=tutorial picks the pages whose paths contain that word.
    let chosen = std::env::var("TOAD_PAGE").unwrap_or_default();
    pages.retain(|page| page.to_string_lossy().contains(&chosen));
    assert!(!pages.is_empty(), "no page is called {chosen}");
    let check = |name: &PathBuf| {
        let page = fs::read_to_string(root().join(name)).unwrap().replace("\r\n", "\n");
        let (broken, mut stale, fresh) = examine(name, &page, &Folder::new().with_examples());
        if is_refreshing() && !std::mem::take(&mut stale).is_empty() {
            fs::write(root().join(name), fresh).unwrap();
        }
        [broken, stale].concat()
    };
    let faults: Vec<String> = std::thread::scope(|scope| {
        let checks: Vec<_> = pages.iter().map(|page| scope.spawn(|| check(page))).collect();
        checks.into_iter().flat_map(|check| check.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn the_reference_says_what_the_comments_say() {
    for library in ["builtins", "toad", "wild", "tft", "edge"] {
        let fresh = toad_in_project(["doc", "--reference", library]).succeeds().stdout;
        let path = PathBuf::from(format!("docs/reference/{library}.md"));
        let saved = saved_or_refreshed(&path, &fresh);
        assert!(saved == fresh, "{path:?} is stale: run `TOAD_REFRESH=1 cargo test --test docs`");
    }
}

#[test]
fn a_wrong_page_is_noticed_and_mended() {
    let page = |sum: u8, product: u8| {
        format!(
            "# Sums\n```toad\n1 + 1\n```\n```output\n{sum}\n```\n## Products\n\
             ```toad file=a.toad\nprint(\"x\")\n2 * 3\n```\n```console\n$ toad a.toad\n…\n{product}\n```\n\
             ```toad\nnope\n```\n"
        )
    };
    let (broken, stale, fresh) = examine(Path::new("p.md"), &page(3, 7), &Folder::new());
    assert_eq!((broken.len(), stale.len()), (1, 2));
    assert!(stale[0].starts_with("p.md:2, under # Sums"), "{}", stale[0]);
    assert!(broken[0].contains("under ## Products"), "{}", broken[0]);
    assert_eq!(fresh, page(2, 6));
    assert_eq!(examine(Path::new("p.md"), &fresh, &Folder::new()).1, [""; 0]);
}
