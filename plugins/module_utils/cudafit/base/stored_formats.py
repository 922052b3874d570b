"""The newest format of what one part writes and another reads. A probe must not load the models for a number."""

SNAPSHOT_SCHEMA = 1
RECORD_FORMAT = 1
