//! The `generate` command, which prints shell completions or the man page.

use std::io::Write;

use anyhow::Result;
use clap::{Args, ValueEnum};
use clap_complete::Shell;

use crate::context::CliContext;

#[derive(Args)]
pub struct GenerateArgs {
    /// A shell to write completions for, or `man`
    what: GenerateTarget,
}

#[derive(Clone, Copy, ValueEnum)]
enum GenerateTarget {
    Bash,
    Zsh,
    Fish,
    Powershell,
    Elvish,
    Man,
}

pub fn generate_file(
    context: &mut CliContext,
    GenerateArgs { what }: GenerateArgs,
    mut command: clap::Command,
) -> Result<()> {
    let mut bytes = Vec::new();
    let shell = match what {
        GenerateTarget::Bash => Some(Shell::Bash),
        GenerateTarget::Zsh => Some(Shell::Zsh),
        GenerateTarget::Fish => Some(Shell::Fish),
        GenerateTarget::Powershell => Some(Shell::PowerShell),
        GenerateTarget::Elvish => Some(Shell::Elvish),
        GenerateTarget::Man => None,
    };
    match shell {
        Some(shell) => clap_complete::generate(shell, &mut command, "malison", &mut bytes),
        None => write_man_page(command, &mut bytes)?,
    }
    context.out.print_document_result(&String::from_utf8(bytes)?)
}

/// Writes one man page, with a section for each subcommand.
fn write_man_page(mut command: clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    command.build();
    let root_page = clap_mangen::Man::new(command.clone());
    root_page.render_title(page)?;
    root_page.render_name_section(page)?;
    root_page.render_synopsis_section(page)?;
    root_page.render_options_section(page)?;
    root_page.render_extra_section(page)?;
    writeln!(page, ".SH \"EXIT STATUS\"\n0 for success, 1 for a refusal, and 2 for a command that could not be read.")?;
    write_subcommand_sections(&command, "MALISON", page)
}

fn write_subcommand_sections(parent: &clap::Command, path: &str, page: &mut Vec<u8>) -> std::io::Result<()> {
    let hide_global = |arg: clap::Arg| if arg.is_global_set() || arg.get_id() == "help" { arg.hide(true) } else { arg };
    for command in parent.get_subcommands().filter(|command| command.get_name() != "help") {
        let (subcommand_page, mut body) = (clap_mangen::Man::new(command.clone().mut_args(hide_global)), Vec::new());
        subcommand_page.render_description_section(&mut body)?;
        subcommand_page.render_synopsis_section(&mut body)?;
        subcommand_page.render_options_section(&mut body)?;
        let path = format!("{path} {}", command.get_name().to_uppercase());
        writeln!(page, ".SH \"{path}\"")?;
        page.write_all(String::from_utf8_lossy(&body).replace(".SH ", ".SS ").as_bytes())?;
        write_subcommand_sections(command, &path, page)?;
    }
    Ok(())
}
