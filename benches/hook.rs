//! Times whole hook processes, interleaved with `/bin/true`, and prints ratios.
//!
//! cargo bench --bench hook -- [--commands FILE.jsonl] [--rounds N] ['OTHER HOOK COMMAND']...
//!
//! The commands are only ever handed to the hooks as text.

#[cfg(unix)]
#[path = "../tests/support/mod.rs"]
#[allow(dead_code, reason = "shared with the tests")]
mod support;

#[cfg(unix)]
fn main() {
    timing::main();
}

#[cfg(not(unix))]
fn main() {
    eprintln!("this benchmark needs Unix");
}

#[cfg(unix)]
mod timing {
    use std::{
        fs::{self, File},
        path::PathBuf,
        process::Stdio,
        time::Instant,
    };

    use clap::Parser;
    use serde_json::{Value, json};

    use crate::support::{BALK, Scene, hazards};

    const ORDINARY: &str = "cd src && git status --short && grep -rn 'TODO' . 2>/dev/null | head -20; echo \"done: $?\"";
    const POLICY_FILE: &str = "~/.config/balk/policy.toml";
    const POLICY: &str = r#"
version = 1
protected_branches = ["release/*", "develop"]
production = ["*.live.example.com", "orders-db"]
disposable = ["scratch_*", "tmp/**"]
precious = ["fixtures/golden/**"]
deny = ["Bash(npm publish:*)", "Bash(git push --tags:*)"]
ask = ["Bash(docker push:*)"]
"#;

    #[derive(Parser)]
    struct Args {
        /// JSON lines with a `command` each, to measure the spread over real commands
        #[arg(long)]
        commands: Option<PathBuf>,
        #[arg(long, default_value_t = 500)]
        rounds: usize,
        /// Other Claude Code hooks to compare, each as a command line
        hooks: Vec<String>,
        /// Passed by `cargo bench`
        #[arg(long, hide = true)]
        bench: bool,
    }

    struct Bench {
        scene: Scene,
        payload: PathBuf,
    }

    pub fn main() {
        let args = Args::parse();
        let scene = Scene::dirty().with_file(POLICY_FILE, POLICY);
        assert!(scene.balk(&["policy"], "").status.success(), "the sample policy is broken");
        let bench = Bench { payload: scene.path("~/payload.json"), scene };
        let mut hooks = vec![vec![BALK.to_owned(), "hook".into(), "claude".into()]];
        hooks.extend(
            args.hooks.iter().map(|line| shell_words::split(line).expect("a command line")),
        );

        bench.ordinary(&hooks, args.rounds);
        let commands = args.commands.map(|file| fs::read_to_string(file).expect("the commands"));
        if let Some(commands) = &commands {
            bench.spread(&hooks[0], commands);
        }

        // A checkpoint would hide the cost of judging, and it has a benchmark of its own.
        println!("With undo off");
        bench.scene.write(POLICY_FILE, &format!("{POLICY}[undo]\nenabled = false\n"));
        if let Some(commands) = &commands {
            bench.spread(&hooks[0], commands);
        }
        bench.growth(&hooks[0]);
        bench.hazards(&hooks[0]);
    }

    impl Bench {
        fn ordinary(&self, hooks: &[Vec<String>], rounds: usize) {
            self.set_command(ORDINARY);
            let programs = [&[vec!["/bin/true".to_owned()]], hooks].concat();
            let mut order: Vec<usize> = (0..programs.len()).collect();
            let mut times = vec![Vec::new(); programs.len()];
            let mut random = fastrand::Rng::with_seed(1);
            for _ in 0..rounds {
                random.shuffle(&mut order);
                order.iter().for_each(|&index| times[index].push(self.time(&programs[index])));
            }
            println!("An ordinary command, median of {rounds} rounds");
            for (program, own) in programs.iter().zip(&times) {
                let ratios = own.iter().zip(&times[0]).map(|(own, floor)| own / floor).collect();
                let (time, ratio) = (percentile(own.clone(), 50), percentile(ratios, 50));
                println!(
                    "  {time:8.2} ms {ratio:7.2} x true {:6.1} MB  {}",
                    self.peak_memory(program),
                    program.join(" ")
                );
            }
        }

        fn spread(&self, hook: &[String], lines: &str) {
            let time = |line| {
                let case: Value = serde_json::from_str(line).expect("a JSON line");
                self.set_command(case["command"].as_str().expect("a command"));
                self.median_time(hook, 3)
            };
            let times: Vec<f64> = lines.lines().map(time).collect();
            let [median, tail, most] = [50, 99, 100].map(|rank| percentile(times.clone(), rank));
            println!(
                "{} commands: median {median:.2} ms, 99th percentile {tail:.2} ms ({:.2} x), most {most:.1} ms",
                times.len(),
                tail / median
            );
        }

        fn growth(&self, hook: &[String]) {
            println!("Growth with the input");
            for (name, start, unit, end, largest) in [
                (
                    "quoted heredoc",
                    "cat > notes.txt <<'EOF'\n",
                    "a line of text, and some more of it\n",
                    "EOF",
                    1_000_000,
                ),
                (
                    "unquoted heredoc",
                    "cat > notes.txt <<EOF\n",
                    "a line of text with $HOME in it\n",
                    "EOF",
                    1_000_000,
                ),
                ("commands", "", "ls -l src | wc -l && echo ok\n", "", 100_000),
            ] {
                let [small, large] = [largest / 10, largest].map(|size| {
                    self.set_command(&format!("{start}{}{end}", unit.repeat(size / unit.len())));
                    (self.median_time(hook, 11), self.peak_memory(hook))
                });
                let (time, memory) = (large.0 / small.0, large.1 / small.1);
                println!(
                    "  {name:16} {:5} KB: {:6.1} ms {:5.1} MB; a tenth of it x {time:.1} in time, x {memory:.1} in memory",
                    largest / 1000,
                    large.0,
                    large.1
                );
            }
        }

        fn hazards(&self, hook: &[String]) {
            let measure = |(name, command): (String, String)| {
                self.set_command(&command);
                (
                    self.time(hook),
                    self.peak_memory(hook),
                    format!("{name}, {} bytes", command.len()),
                )
            };
            let mut all: Vec<_> =
                [60_000, 1_000_000].into_iter().flat_map(hazards::commands).map(measure).collect();
            all.sort_by(|a, b| b.0.total_cmp(&a.0));
            let most = all.iter().map(|(_, memory, _)| *memory).fold(0.0, f64::max);
            println!("The slowest of {} hazards, of which none takes over {most:.0} MB", all.len());
            for (time, memory, name) in &all[..12] {
                println!("  {time:8.1} ms {memory:6.1} MB  {name}");
            }
        }

        fn set_command(&self, command: &str) {
            let payload = json!({
                "session_id": fastrand::u64(..).to_string(),
                "transcript_path": self.scene.path("~/transcript.jsonl"),
                "cwd": self.scene.project,
                "prompt_id": "bench",
                "permission_mode": "default",
                "hook_event_name": "PreToolUse",
                "tool_name": "Bash",
                "tool_input": {"command": command},
                "tool_use_id": "bench",
            });
            fs::write(&self.payload, payload.to_string()).unwrap();
        }

        fn median_time(&self, program: &[String], runs: usize) -> f64 {
            percentile((0..runs).map(|_| self.time(program)).collect(), 50)
        }

        /// Wall time in milliseconds.
        fn time(&self, program: &[String]) -> f64 {
            let mut command = self.scene.command(&program[0]);
            command
                .args(&program[1..])
                .stdin(File::open(&self.payload).unwrap())
                .stdout(Stdio::null());
            let start = Instant::now();
            assert!(command.status().unwrap().success(), "{program:?} failed");
            start.elapsed().as_secs_f64() * 1000.0
        }

        /// In megabytes, by GNU time: a direct child's figure would include this process's own.
        fn peak_memory(&self, program: &[String]) -> f64 {
            let mut command = self.scene.command("/usr/bin/time");
            command.args(["-f", "%M"]).args(program).stdin(File::open(&self.payload).unwrap());
            let report = command.output().expect("GNU time in /usr/bin").stderr;
            String::from_utf8_lossy(&report).lines().last().unwrap().parse::<f64>().unwrap()
                / 1024.0
        }
    }

    fn percentile(mut values: Vec<f64>, rank: usize) -> f64 {
        values.sort_by(f64::total_cmp);
        values[(values.len() - 1) * rank / 100]
    }
}
