use malison_web::NetworkOptions;
use serde_json::json;

use crate::{FORM_HEADER, JSON_HEADER, TestServer};

const PAGE_PATHS: [&str; 14] = [
    "/",
    "/act",
    "/act/odds",
    "/roll",
    "/characters/new",
    "/characters/1",
    "/log",
    "/log/1",
    "/log/1/amend",
    "/lab",
    "/lab/answer",
    "/players",
    "/rules",
    "/reference",
];
const FORM_PATHS: [&str; 12] = [
    "/restore",
    "/sign-out",
    "/order",
    "/act",
    "/clock",
    "/roll",
    "/characters/new",
    "/characters/1",
    "/players",
    "/rules",
    "/import",
    "/import/table",
];

#[test]
fn every_gm_route_requires_the_gm_key() {
    let server = TestServer::with_characters(&["Gunther"]);
    let (player_path, document) =
        (server.create_player_link("Gunther"), server.send_anonymous("GET", "/openapi.json", &[], "").parse_json());
    let api_routes = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |method| (method.to_uppercase(), path.replace(['{', '}'], "")))
    });
    let page_routes = PAGE_PATHS.map(|path| ("GET", path)).into_iter().chain(FORM_PATHS.map(|path| ("POST", path)));
    let routes: Vec<_> = api_routes.chain(page_routes.map(|(method, path)| (method.into(), path.into()))).collect();
    assert!(routes.len() > 60);
    for (method, path) in routes {
        for invalid_key in ["", &player_path[3..], &server.key[1..]] {
            let (bearer, cookie) =
                (format!("Bearer {invalid_key}"), format!("malison-{}={invalid_key}", &server.base_url[17..]));
            let headers = [("authorization", &*bearer), ("cookie", &cookie)];
            let response = server.send_anonymous(&method, &format!("{path}?key={invalid_key}"), &headers, "");
            assert!(response.status == 401 && !response.text.contains("Gunther"), "{method} {path}: {response:?}");
        }
    }
    assert_eq!(server.get_revision(), 1);
}

#[test]
fn the_gm_link_sets_an_http_only_same_site_cookie() {
    let server = TestServer::with_characters(&[]);
    let response = server.send_anonymous("GET", &format!("/?key={}", server.key), &[], "");
    let (cookie, attributes) = response.headers["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert!(
        attributes.contains("HttpOnly")
            && attributes.contains("SameSite=Strict")
            && !response.text.contains(&server.key)
    );
    assert_eq!(server.send_anonymous("GET", "/log", &[("cookie", cookie)], "").status, 200);
    let policy = response.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
}

#[test]
fn foreign_origins_and_hosts_are_rejected_even_with_the_key() {
    let server = TestServer::with_characters(&[]);
    let advance = |header| server.send_as_gm("POST", "/act", &[FORM_HEADER, header], "do=advance&o.by=1+day").status;
    for header in [
        ("origin", "https://other.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
        ("host", "other.example"),
        ("host", "localhost.other.example"),
        ("host", "192.0.2.7"),
    ] {
        assert_eq!(advance(header), 403, "{header:?}");
    }
    assert_eq!((server.get_revision(), advance(("origin", &server.base_url))), (0, 303));
}

#[test]
fn lan_allows_ip_hosts_and_public_url_allows_one_hostname() {
    let server = TestServer::with_network_options(NetworkOptions {
        allows_lan: true,
        public_url: Some("https://table.example/".into()),
        ..NetworkOptions::default()
    });
    let get_status = |host, origin| server.send_as_gm("GET", "/", &[("host", host), ("origin", origin)], "").status;
    assert_eq!(get_status("192.0.2.7:6254", "http://192.0.2.7:6254"), 200);
    assert_eq!(get_status("table.example", "https://table.example"), 200);
    assert_eq!(get_status("other.example", "http://other.example"), 403);
    assert_eq!(server.send_anonymous("GET", "/", &[("host", "192.0.2.7")], "").status, 401);
}

#[test]
fn oversized_bodies_are_rejected() {
    let server = TestServer::with_characters(&["Gunther"]);
    let name = json!({ "name": "x".repeat(256 << 10) }).to_string();
    assert_eq!(server.send_as_gm("POST", "/api/characters", &[JSON_HEADER], &name).status, 413);
    let roll_path = format!("{}/roll", server.create_player_link("Gunther"));
    assert_eq!(
        server.send_anonymous("POST", &roll_path, &[FORM_HEADER], &format!("ticket={}", "x".repeat(2000))).status,
        413
    );
}

#[test]
fn a_form_redirects_only_to_local_paths() {
    let server = TestServer::with_characters(&[]);
    for next in ["//other.example", "https://other.example", "/%5Cother.example", "/%0D%0AX:1"] {
        let response = server.send_as_gm("POST", "/act", &[FORM_HEADER], &format!("do=advance&o.by=1+day&next={next}"));
        assert!(response.headers["location"].to_str().unwrap().starts_with("/?done="), "{next}");
    }
}
