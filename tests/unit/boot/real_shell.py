"""What a real shell makes of GRUB's defaults: the reference for the editor, which never runs one."""

import subprocess


def arguments_by_shell(files, shell="sh"):
    script = "\n".join([*files.values(), 'printf "%s %s" "$GRUB_CMDLINE_LINUX" "$GRUB_CMDLINE_LINUX_DEFAULT"'])
    done = subprocess.run(
        [shell, "-ec", script], capture_output=True, text=True, check=True, env={"PATH": "/usr/bin:/bin"}
    )
    return done.stdout.split()
