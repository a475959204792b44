use malison_web::NetworkOptions;

use crate::{FORM_HEADER, TestServer};

fn sign_in(server: &TestServer, headers: &[(&str, &str)]) -> String {
    server.send_anonymous("GET", &format!("/?key={}", server.key), headers, "").headers["set-cookie"]
        .to_str()
        .unwrap()
        .into()
}

#[test]
fn the_cookie_is_a_revocable_token_and_not_the_key() {
    let server = TestServer::with_characters(&[]);
    let [first, second] = [(); 2].map(|()| sign_in(&server, &[]).split(';').next().unwrap().to_owned());
    let token = format!("Bearer {}", first.split_once('=').unwrap().1);
    assert!(!first.contains(&server.key));
    assert_eq!(server.send_anonymous("GET", "/api/party", &[("authorization", &token)], "").status, 401);
    server.send_anonymous("POST", "/sign-out", &[FORM_HEADER, ("cookie", &first)], "");
    assert_eq!(
        [&first, &second].map(|cookie| server.send_anonymous("GET", "/", &[("cookie", cookie)], "").status),
        [401, 200]
    );
}

#[test]
fn the_cookie_is_secure_under_an_https_url() {
    let server = TestServer::with_network_options(NetworkOptions {
        public_url: Some("https://table.example".into()),
        ..NetworkOptions::default()
    });
    assert!(sign_in(&server, &[("host", "table.example")]).contains("Secure"));
    assert!(!sign_in(&TestServer::with_characters(&[]), &[]).contains("Secure"));
}

#[test]
fn the_bearer_scheme_is_case_insensitive_and_is_named_in_a_refusal() {
    let server = TestServer::with_characters(&[]);
    assert_eq!(
        server.send_anonymous("GET", "/api/party", &[("authorization", &format!("bearer {}", server.key))], "").status,
        200
    );
    assert!(
        server.send_anonymous("GET", "/api/party", &[], "").headers["www-authenticate"]
            .to_str()
            .unwrap()
            .starts_with("Bearer")
    );
}

#[test]
fn an_unrelated_non_ascii_cookie_does_not_break_authentication() {
    use std::io::{Read, Write};
    let server = TestServer::with_characters(&[]);
    let (host, cookie) = (server.base_url.trim_start_matches("http://"), sign_in(&server, &[]));
    let (mut stream, mut status_line) = (std::net::TcpStream::connect(host).unwrap(), [0; 12]);
    write!(
        stream,
        "GET / HTTP/1.1\r\nHost: {host}\r\nCookie: user=Jürgen; {}\r\n\r\n",
        cookie.split(';').next().unwrap()
    )
    .unwrap();
    stream.read_exact(&mut status_line).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 200");
}

#[test]
fn an_allowed_origin_can_call_the_api_with_the_key_and_nothing_else() {
    let origin = ("origin", "http://localhost:30000");
    let server = TestServer::with_network_options(NetworkOptions {
        allowed_origins: vec!["http://localhost:30000/".into()],
        ..NetworkOptions::default()
    });
    let preflight =
        server.send_anonymous("OPTIONS", "/api/undo", &[origin, ("access-control-request-method", "POST")], "");
    assert_eq!((preflight.status, preflight.headers["access-control-allow-origin"].to_str().unwrap()), (200, origin.1));
    assert_eq!(server.send_as_gm("GET", "/api/party", &[origin], "").status, 200);
    assert_eq!(server.send_as_gm("GET", "/players", &[origin], "").status, 403);
    let other = server.send_as_gm("GET", "/api/party", &[("origin", "http://localhost:30001")], "");
    assert!(other.status == 403 && !other.headers.contains_key("access-control-allow-origin"));
    let cookie = sign_in(&server, &[]);
    assert_eq!(
        server.send_anonymous("GET", "/api/party", &[origin, ("cookie", cookie.split(';').next().unwrap())], "").status,
        401
    );
}
