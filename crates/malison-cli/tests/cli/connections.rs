use std::io::{Read, Write};
use std::net::TcpStream;

use crate::test_directory::TestDirectory;
use crate::test_server::TestServer;

#[test]
fn incomplete_requests_do_not_block_others_and_are_closed() {
    let directory = TestDirectory::with_gunther("");
    let server = TestServer::new(directory.build_command("serve --port 0"));
    let open_connection = |_| {
        let mut stream = TcpStream::connect(server.base_url.trim_start_matches("http://")).unwrap();
        stream.write_all(b"GET / HTTP/1.1\r\nHost: 127.").unwrap();
        stream
    };
    let mut connections: Vec<_> = (0..100).map(open_connection).collect();
    assert_eq!(server.try_request("GET", "/api/party", "").0, 200);
    // This returns only when the server closes the connection.
    connections[0].read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn a_new_link_revokes_the_old_key_in_a_running_server() {
    let directory = TestDirectory::with_gunther("");
    let old_server = TestServer::new(directory.build_command("serve --port 0"));
    let mut events = old_server.open_stream("GET", "/api/events", "");
    let new_server = TestServer::new(directory.build_command("serve --port 0 --new-link"));
    assert_eq!([&old_server, &new_server].map(|server| server.try_request("GET", "/api/party", "").0), [401, 200]);
    events.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn a_packs_own_restore_action_keeps_its_name() {
    let directory = TestDirectory::with_gunther("--corruption 2");
    let pack = "pack = { name = 'rest', game = 'wfrp' }\nactions.restore = { about = 'Rest', title = 'rests', do = 'corruption = 0' }";
    assert!(directory.run_with_input("rules add -", pack).status.success());
    directory.run_json("backup copy.malison");
    assert_eq!(directory.run_json("restore Gunther")["characters"][0]["measures"]["corruption"], 0);
    assert_eq!(directory.run_json("restore-backup copy.malison")["entries"], 2);
    assert_eq!(directory.run_json("show")["characters"][0]["measures"]["corruption"], 2);
}
