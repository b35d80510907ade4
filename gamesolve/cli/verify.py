"""Check a certificate, with no solver and no trust in whatever wrote it."""

import argparse

import gamesolve as gs
from gamesolve.cli._report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("certificate", metavar="FILE", help="a certificate from `gamesolve certify`")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="give up after this long")


def run(arguments: argparse.Namespace) -> Report:
    certificate = gs.verify(
        arguments.certificate, time_limit=arguments.time_limit, progress=False if arguments.quiet else None
    )
    return Report(repr(certificate), certificate.summary())
