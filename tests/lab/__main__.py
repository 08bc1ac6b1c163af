"""Builds, starts and stops the test guest."""

import argparse
import subprocess
import sys
from pathlib import Path

from .commands import LabError
from .guest import IOMMU_DEVICES, Guest
from .host import install_tools
from .image import cached_image

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / ".build/lab"


def prepare(_args):
    install_tools()
    print(f"The guest's image is in {cached_image()}")


def up(args):
    guest = Guest(args.dir)
    guest.up(cached_image(), args.iommu)
    print(f"The guest is up; its inventory is {guest.inventory}")


def ssh(args):
    return subprocess.call(Guest(args.dir).ssh_command(*args.command))


def down(args):
    Guest(args.dir).down()


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python3 -m tests.lab", description=__doc__)
    folder_help = "the guest's own folder (default: .build/lab)"
    parser.add_argument("--dir", default=DEFAULT_FOLDER, help=folder_help)
    commands = parser.add_subparsers(required=True)

    def add(action, summary):
        command = commands.add_parser(action.__name__, help=summary)
        command.set_defaults(action=action)
        if action is not prepare:
            command.add_argument("--dir", default=argparse.SUPPRESS, help=folder_help)
        return command

    add(prepare, "install QEMU and build the image, if they are missing")
    add(up, "boot a pristine guest").add_argument("--iommu", choices=IOMMU_DEVICES, default="intel")
    add(ssh, "run a command or a shell in the guest").add_argument("command", nargs=argparse.REMAINDER)
    add(down, "stop the guest and discard its disk")
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse_arguments()
    try:
        sys.exit(arguments.action(arguments))
    except LabError as error:
        sys.exit(str(error))
