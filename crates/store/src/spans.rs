//! When each conversation's commands ran, one line for each.
//!
//! No hook looks outside the project until a call names a path there. A file that was made and
//! last changed within one command, while no other conversation's ran, is that conversation's.

use std::{fs, io, path::Path};

use crate::{
    calls::OpenCall,
    checkpoint::Owner,
    stat::{LAG, Stat, Time, append_line, now, replace_file},
};

const FILE: &str = "spans";

pub(crate) struct Spans(Vec<Span>);

struct Span {
    conversation: Option<u64>,
    began: Time,
    /// `None` while it is open.
    ended: Option<Time>,
}

impl Spans {
    pub fn append(store: &Path, open: &OpenCall, ended: Time) -> io::Result<()> {
        let conversation = open.conversation().map_or("-".to_owned(), |number| number.to_string());
        // Otherwise a file that is written just after the hook could seem to be from before it.
        let ended = ended.min(now() - LAG);
        append_line(&store.join(FILE), &format!("{conversation} {} {ended}", open.began))
    }

    /// The commands that have ended, and those of `open`.
    pub fn read(store: &Path, open: &[OpenCall]) -> Spans {
        let text = fs::read_to_string(store.join(FILE)).unwrap_or_default();
        let running = open.iter().filter(|open| !open.is_idle(now()) && open.call.is_command);
        let running = running.map(|open| Span {
            conversation: open.conversation(),
            began: open.began,
            ended: None,
        });
        Spans(text.lines().filter_map(parse).chain(running).collect())
    }

    pub fn drop_before(store: &Path, time: Time) -> io::Result<()> {
        let text = fs::read_to_string(store.join(FILE)).unwrap_or_default();
        let is_kept = |line: &&str| parse(line).is_some_and(|span| span.began >= time);
        let kept: Vec<_> = text.lines().filter(is_kept).collect();
        replace_file(&store.join(FILE), kept.join("\n").as_bytes(), store)
    }

    /// The owner of a file that has just been moved, which changed its inode and not its content.
    pub fn writer(&self, stat: &Stat) -> Option<Owner> {
        let is_as_written = stat.born? <= stat.modified;
        self.owner(&Stat { changed: stat.modified, ..*stat }).filter(|_| is_as_written)
    }

    pub fn owner(&self, stat: &Stat) -> Option<Owner> {
        let (born, changed) = (stat.born?, stat.changed);
        // A command may have run for as much longer as `append` took off its end.
        let overlaps =
            |span: &&Span| span.began <= changed && span.ended.is_none_or(|it| born <= it + LAG);
        let holds = |span: &&Span| span.began <= born && span.ended.is_some_and(|it| changed <= it);
        let conversation = self.0.iter().find(holds)?.conversation?;
        let mut others = self.0.iter().filter(overlaps);
        let is_alone = others.all(|span| span.conversation == Some(conversation));
        is_alone.then_some(Owner { conversation, pending: None, seen: changed })
    }
}

fn parse(line: &str) -> Option<Span> {
    let mut words = line.split(' ');
    let conversation = words.next()?.parse().ok();
    let (began, ended) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    Some(Span { conversation, began, ended: Some(ended) })
}
