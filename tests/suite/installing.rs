//! `install human`, against package indexes of our own on loopback.

use crate::support::*;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

const WHEEL: &str = "anny-0.6.2-py3-none-any.whl";

/// The standard error of a command that must fail, in a home that has nothing installed and keeps nothing.
fn refusal(folder: &Folder, line: &str) -> String {
    let mut command = folder.command(line);
    for name in
        ["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"]
    {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    command.env("XDG_DATA_HOME", folder.path("data")).env("PIP_CONFIG_FILE", folder.path("pip.conf"));
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    assert_eq!(folder.path("data/shapewright/human-1").read_dir().map_or(0, Iterator::count), 0);
    text(&output.stderr).to_owned()
}

#[test]
fn whatever_needs_the_human_gives_the_command_that_installs_it() {
    let folder = Folder::new();
    folder.write("person.json", r#"{"target": "builtin:human"}"#);
    PATCH.iter().for_each(|(name, text)| folder.write(name, text));
    for line in ["info builtin:human", "info person.json", "info builtin:plaza", "info --wear patch.mhclo"] {
        assert_says(refusal(&folder, line), &["shapewright install human"]);
    }
}

#[test]
fn a_copy_that_is_not_the_pinned_wheel_is_refused() {
    let folder = Folder::new();
    folder.write(WHEEL, "short");
    assert_says(refusal(&folder, "install human --from ."), &[WHEEL, "47711600 bytes"]);
    folder.write(WHEEL, vec![0; 47_711_600]);
    assert_says(refusal(&folder, &format!("install human --from {WHEEL}")), &["SHA-256"]);
}

#[test]
fn the_users_own_index_is_asked_and_its_password_is_not_shown() {
    let (folder, listener) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    folder.write(
        "pip.conf",
        format!("[global]\nindex-url = http://me:hush@{}/simple\n", listener.local_addr().unwrap()),
    );
    let server = std::thread::spawn(move || {
        [format!("<a href=\"../../files/{WHEEL}#sha256=0\">it</a>"), "not a wheel".to_owned()].map(|body| {
            let (mut stream, _) = listener.accept().unwrap();
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
            head.join("\n")
        })
    });
    let message = refusal(&folder, "install human");
    assert_says(&message, &["SHA-256", "--from"]);
    assert!(!message.contains("hush"), "{message}");
    let [listing, file] = server.join().unwrap();
    assert_says(listing, &["GET /simple/anny/ ", "Basic bWU6aHVzaA=="]);
    assert_says(file, &[&format!("GET /files/{WHEEL} "), "Basic bWU6aHVzaA=="]);
}
