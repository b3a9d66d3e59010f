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
