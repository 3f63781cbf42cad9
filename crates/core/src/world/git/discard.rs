//! The files that `reset --hard`, `checkout`, `restore` and `git rm` overwrite.

use super::{
    GitDir, Held, Pathspec, Scope, StatusEntry, Version, WorkingTree, apply::Edit, refs::histories,
    stored::Changes, tree::Delta,
};
use crate::model::{Discard, Discarder, FsPath, Stream, Tracking};
use crate::world::{Entry, Kind, Known, Unknown};

/// A path that a discard touches, with what it puts there.
struct Overwrite {
    entry: StatusEntry,
    new: Option<Entry>,
}

impl WorkingTree<'_> {
    /// The contents of files and of the index that a discard may replace.
    pub fn discarded(&self, discard: &Discard, paths: &Pathspec) -> Known<Vec<Version>> {
        // What a merge staged or left in conflict goes the way of `--abort`.
        let is_merging = self.is_merging();
        let mut versions = Vec::new();
        for Overwrite { entry, new } in self.overwrites(discard, paths)? {
            let index_stays = !discard.index || is_merging;
            if entry.is_conflicted {
                continue;
            } else if entry.is_unstaged() && entry.file != new {
                versions.extend(entry.version_of(&entry.file));
            }
            if !index_stays && entry.index != new {
                versions.extend(entry.version_of(&entry.index));
            }
        }
        Ok(versions)
    }

    /// The ignored files that a switch to `revision`, or a merge of it, replaces without a word.
    pub fn ignored_in_the_way(&self, revision: &str, merges: bool) -> Known<Vec<Version>> {
        let Some(target) = self.tree_of(revision)? else { return Ok(Vec::new()) };
        let arriving = target.iter().filter(|(_, content)| content.is_some());
        let mut paths: Vec<_> = arriving.map(|(path, _)| self.repository.top.join(path)).collect();
        paths.retain(|path| self.world.stat(path).kind != Kind::Missing);
        let tracked = self.tracked(&paths)?;
        paths.retain(|path| !tracked.contains(path));
        if merges && !paths.is_empty() {
            let refs = self.world.refs(self.repository)?;
            let commits = ["--merge-base", &refs.commit("HEAD")?, &refs.commit(revision)?];
            let merged = self.changed_between(&commits, "d")?;
            paths.retain(|path| merged.contains(path));
        }
        let mut entries = self.status(&Scope::new(paths, Tracking::Ignored))?;
        entries.retain(|entry| entry.tracking == Tracking::Ignored);
        Ok(entries.iter().filter_map(|entry| entry.version_of(&entry.file)).collect())
    }

    /// The paths that differ between two commits on disk, in a way that `--diff-filter` takes.
    pub fn changed_between(&self, commits: &[&str], filter: &str) -> Known<Vec<FsPath>> {
        let dir = self.repository.dir.as_ref().ok_or(Unknown)?;
        let filter = format!("--diff-filter={filter}");
        let changes = self.world.git().changes(dir, &[&[&*filter], commits].concat(), true)?;
        Ok(changes.iter().map(|(relative, _)| self.repository.top.join(relative)).collect())
    }

    /// How a revision's files differ from those of the `HEAD` on disk. `None` if it names nothing
    /// that is there yet, or if the command made the working tree.
    pub(super) fn tree_of(&self, revision: &str) -> Known<Option<Delta>> {
        let Some(dir) = self.repository.stored_tree() else { return Ok(None) };
        let (git, refs) = (self.world.git(), self.world.refs(self.repository)?);
        let mut tip = refs.resolve(revision)?;
        if tip.is_empty() {
            tip = refs.resolve(&format!("origin/{revision}"))?;
        }
        let mut delta = Delta::new();
        let mut base = None;
        for held in &tip {
            let changes = match (held, base) {
                (Held::History(commit), None) => {
                    base = Some(commit);
                    self.changes_from_stored_head(dir, commit)?
                }
                (Held::History(merged), Some(base)) => {
                    git.changes(dir, &["--merge-base", base, merged], true)?
                }
                (Held::Copy(picked), _) => git.changes(dir, &[picked], true)?,
                (Held::Made(layer), _) => {
                    let (_, changes) = self.overlay.git.commits.get(layer).ok_or(Unknown)?;
                    changes.iter().map(|(path, content)| (path.clone(), content.clone())).collect()
                }
            };
            changes.into_iter().for_each(|(path, content)| delta.insert_mut(path, content));
        }
        Ok((!tip.is_empty()).then_some(delta))
    }

    /// Each run of git doubles the time of a call, so `HEAD` comes from the refs that are known.
    fn changes_from_stored_head(&self, dir: &GitDir, commit: &str) -> Known<Changes> {
        let git = self.world.git();
        let head = self.world.untouched().refs(self.repository)?.resolve("HEAD")?;
        match histories(&head).next() {
            Some(head) if head == commit => Ok(Changes::new()),
            Some(head) => git.changes(dir, &[head, commit], true),
            None => {
                let empty_tree = git.ask(dir, &["hash-object", "-t", "tree", "--stdin"])?;
                git.changes(dir, &[empty_tree.trim(), commit], true)
            }
        }
    }

    fn overwrites(&self, discard: &Discard, paths: &Pathspec) -> Known<Vec<Overwrite>> {
        let other = discard.source.as_deref().filter(|source| !matches!(*source, "HEAD" | "@"));
        let source = other.map(|source| self.tree_of(source)).transpose()?.flatten();
        // Before the first commit every file is untracked, and what is fetched may have any of them.
        let takes_all = other.is_some() && source.is_none() && !self.has_commit()?;
        let up_to = if takes_all { Tracking::Ignored } else { Tracking::Changed };
        let tree = self.with_head(source.unwrap_or_else(|| self.state.head.clone()));
        let mut overwrites = Vec::new();
        for entry in tree.status(&Scope::new(paths.bases(), up_to))? {
            let (new, is_taken) = match discard.by {
                Discarder::Remove => (None, entry.is_tracked()),
                Discarder::RemoveUnchanged => continue,
                // git keeps unstaged changes, or else refuses.
                Discarder::ResetMerge => (entry.head.clone(), !entry.is_unstaged()),
                _ if discard.source.is_none() => (entry.index.clone(), entry.is_tracked()),
                _ if entry.is_committed() || takes_all => (entry.head.clone(), true),
                _ => (None, entry.is_tracked() && !discard.overlay),
            };
            if is_taken && paths.may_match(&entry.path) {
                overwrites.push(Overwrite { entry, new });
            }
        }
        Ok(overwrites)
    }

    /// The text that a discard puts at `path`. `None` if the file stays as it is.
    pub fn incoming(&self, discard: &Discard, path: &FsPath) -> Known<Option<Stream>> {
        let only = Pathspec::of_path(path);
        let new = self.overwrites(discard, &only)?.into_iter().find(|it| it.entry.path == *path);
        let text = |new: Overwrite| new.new.map(|new| self.world.text(&new)).unwrap_or_default();
        Ok(new.filter(|it| it.new != it.entry.file).map(|new| text(new).into()))
    }

    pub(super) fn has_commit(&self) -> Known<bool> {
        match self.repository.stored_tree() {
            _ if !self.state.head.is_empty() => Ok(true),
            Some(dir) => Ok(self.world.git().commit(dir, "HEAD")?.is_some()),
            // Only `git init` names a branch, and a clone has its commits.
            None => Ok(self.repository.new.as_ref().is_some_and(|new| new.branch.is_none())
                && self.world.original(&self.repository.top).is_none()),
        }
    }

    /// Whether a merge, a rebase or the like is waiting to be finished.
    fn is_merging(&self) -> bool {
        let marks =
            ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
        let Some(dir) = self.repository.git_dir() else { return false };
        marks.iter().any(|name| self.world.disk().stat(&dir.join(name)).size.is_some())
    }
}

impl Edit<'_> {
    pub(super) fn discard(&mut self, discard: &Discard) -> Known<()> {
        let paths = self.pathspec(&discard.paths);
        if matches!(discard.by, Discarder::Remove | Discarder::RemoveUnchanged) {
            return self.remove(discard.by, &paths);
        }
        for Overwrite { entry, new } in self.tree.overwrites(discard, &paths)? {
            if paths.surely_matches(&entry.path) {
                if discard.index {
                    self.set_index(&entry.path, new.clone());
                }
                self.set_file(&entry.path, new);
            }
        }
        Ok(())
    }

    fn remove(&mut self, by: Discarder, paths: &Pathspec) -> Known<()> {
        let mut tracked = self.tree.tracked(&paths.bases())?;
        self.tree.world.git().spend(tracked.len())?;
        if by == Discarder::RemoveUnchanged {
            for entry in self.tree.status(&Scope::new(paths.bases(), Tracking::Changed))? {
                if !entry.is_deleted() {
                    tracked.remove(&entry.path);
                }
            }
        }
        for path in tracked.iter().filter(|path| paths.surely_matches(path)) {
            self.set_index(path, None);
            self.set_file(path, None);
        }
        Ok(())
    }
}
