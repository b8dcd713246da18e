"""The add-on's version, which its manifest and its wheel also give."""

VERSION = "0.1.0"
