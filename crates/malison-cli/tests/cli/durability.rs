//! No data is lost to a killed process, a full disk or a concurrent writer.

use std::fs;
use std::time::{Duration, Instant};

use crate::test_directory::{BINARY_PATH, TestDirectory, decode_utf8};
use crate::test_server::TestServer;

const ACTION: &str = "expose Gunther proximity --for 1h";

/// `MALISON_KILLS` sets the kill count. The delay from the first write to the kill grows until the action completes.
#[test]
fn a_kill_keeps_every_acknowledged_action_and_no_partial_action() {
    let target_kill_count: u32 =
        std::env::var("MALISON_KILLS").map_or(25, |target_kill_count| target_kill_count.parse().unwrap());
    let directory = TestDirectory::with_gunther("--spawn-proof");
    let (mut entry_count, mut kill_count, mut mid_write_count, mut delay) = (1, 0, 0, Duration::ZERO);
    let journal = directory.0.path().join("campaign.malison-journal");
    while kill_count < target_kill_count {
        let mut child = directory.build_command(ACTION).stdout(std::process::Stdio::null()).spawn().unwrap();
        // The journal appears with the first write.
        while !journal.exists() && child.try_wait().unwrap().is_none() {}
        let write_start = Instant::now();
        while write_start.elapsed() < delay && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        let acknowledged = child.wait().unwrap().success();
        delay = if acknowledged { Duration::ZERO } else { delay.mul_f64(1.3) + Duration::from_micros(37) };
        kill_count += u32::from(!acknowledged);
        mid_write_count += u32::from(journal.exists());

        let now = directory.run_json("clock")["now"].as_i64().unwrap();
        let stored_count = 1 + now / 3600;
        assert!(now % 3600 == 0 && (stored_count == entry_count + 1 || stored_count == entry_count && !acknowledged));
        entry_count = stored_count;
    }
    assert_eq!(directory.run_json("verify")["entries"], entry_count);
    println!("{kill_count} kills, {mid_write_count} of them in the middle of a write; {entry_count} entries");
}

#[cfg(unix)]
#[test]
fn a_write_over_the_file_size_limit_changes_nothing() {
    let directory = TestDirectory::with_gunther("--spawn-proof");
    let before = fs::read(directory.get_campaign_path()).unwrap();
    let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" {ACTION}", before.len() / 512);
    let output = std::process::Command::new("sh")
        .args(["-c", &script, BINARY_PATH])
        .env("MALISON_CAMPAIGN", directory.get_campaign_path())
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1) && decode_utf8(&output.stderr).contains("nothing was changed"),
        "{}",
        decode_utf8(&output.stderr)
    );
    assert_eq!(directory.run_json("verify")["entries"], 1);
    assert_eq!(fs::read(directory.get_campaign_path()).unwrap(), before);
}

#[test]
fn two_processes_and_the_server_write_concurrently_during_backups() {
    const WRITES_PER_CLIENT: i64 = 15;
    let directory = TestDirectory::with_gunther("");
    let server = TestServer::new(directory.build_command("serve --port 0"));
    let advance = |duration| {
        server.request_bytes("POST", "/api/actions/advance", &format!(r#"{{"options": {{"by": "{duration}"}}}}"#))
    };
    std::thread::scope(|scope| {
        for duration in ["1day", "1h"] {
            let directory = &directory;
            scope.spawn(move || {
                (0..WRITES_PER_CLIENT).for_each(|_| drop(directory.run_json(&format!("advance {duration}"))))
            });
        }
        scope.spawn(|| (0..WRITES_PER_CLIENT).for_each(|_| drop(advance("1 minute"))));
        for index in 0..3 {
            directory.run_json(&format!("backup typed-{index}"));
            fs::write(
                directory.0.path().join(format!("served-{index}")),
                server.request_bytes("GET", "/api/backup", ""),
            )
            .unwrap();
        }
    });
    assert_eq!(directory.run_json("clock")["now"], WRITES_PER_CLIENT * (86_400 + 3600 + 60));
    assert_eq!(directory.run_json("verify")["entries"], 1 + 3 * WRITES_PER_CLIENT);
    for backup_name in ["typed-0", "typed-1", "typed-2", "served-0", "served-1", "served-2"] {
        assert!(directory.run_json(&format!("verify -c {backup_name}"))["entries"].as_i64() >= Some(1));
    }
}
