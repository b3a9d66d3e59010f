use search_core::prompt::{Completion, Prompt, Reply};

fn transcript(prompt: Prompt<'_>, input: &[u8]) -> String {
    let mut output = Vec::new();
    let answer = |line: &str, _: &_| match line {
        "bye" => Ok(Reply::Leave("so long".to_owned())),
        "hush" => Ok("".into()),
        "fail" => Err("as you wish"),
        _ => Ok(line.to_uppercase().into()),
    };
    prompt.run_on(input, &mut output, answer).unwrap();
    String::from_utf8(output).unwrap()
}

#[test]
fn an_error_is_reported_and_the_loop_goes_on() {
    let numbered = Prompt::numbered(|n| format!("[{n}] ")).greeting("hello");
    assert_eq!(
        transcript(numbered, b"fail\n\nhush\na\nbye\nunread\n"),
        "hello\n[1] fail\nerror: as you wish\n[2] hush\n[3] a\nA\n[4] bye\nso long\n"
    );
}

#[test]
fn untidy_input_reads_like_clean_input() {
    let untidy = transcript(Prompt::new("> "), b"\xef\xbb\xbf a \r\n\t\r\n\xff\rb");
    assert_eq!(untidy, "> a\nA\n> \u{fffd}\n\u{fffd}\n> b\nB\n");
}

#[test]
fn completion_replaces_the_last_word() {
    let completion = Completion::of_last_word("é\u{a0}é", ["Été", "hiver"]);
    assert_eq!(
        (completion.start, &completion.candidates[..]),
        (4, &["Été".to_owned()][..])
    );
}

#[test]
fn a_line_without_end_is_an_error() {
    let endless = std::io::BufReader::new(std::io::repeat(0));
    let outcome = Prompt::new("> ").run_on(endless, Vec::new(), |_, _| Ok::<_, String>(""));
    assert!(outcome.unwrap_err().to_string().contains("16 MiB"));
}

/// Runs itself again, with a line on standard input.
#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_is_caught_only_during_a_command() {
    use std::io::Write;
    use std::process::Command;

    if std::env::var_os("PROMPT_CHILD").is_none() {
        let (input, mut script) = std::io::pipe().unwrap();
        script.write_all(b"line\n").unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child
            .arg("ctrl_c_is_caught_only_during_a_command")
            .env("PROMPT_CHILD", "1");
        let output = child.stdin(input).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        return assert!(text.contains("1 passed"), "{text}");
    }
    let is_caught = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:"));
        u64::from_str_radix(mask.unwrap().trim(), 16).unwrap() & 2 != 0
    };
    let mut was_caught = false;
    let answer = |_: &str, _: &_| {
        was_caught = is_caught();
        Ok::<_, String>(Reply::Leave(String::new()))
    };
    Prompt::new("> ").run(answer).unwrap();
    assert!(was_caught && !is_caught());
}
