"""An environment in which nothing can find the user's credentials or data, or any cloud."""

import os
import sys
from pathlib import Path


def isolate():
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_", "GIT_")) or name in (
            "COLUMNS",
            "NO_COLOR",
            "SITE_URL",
        ):
            del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="dummy",
        AWS_SECRET_ACCESS_KEY="dummy",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        GOOGLE_APPLICATION_CREDENTIALS=os.devnull,  # With it set, no other place is looked in.
        SKUREF_DATA_DIR=str(Path(os.devnull, "data")),  # It cannot exist, and cannot be made.
        SKUREF_MIRROR="http://127.0.0.1:1",
        NO_PROXY="127.0.0.1,localhost",
        PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_AUTHOR_NAME="Test",
        GIT_AUTHOR_EMAIL="test@example.com",
        GIT_COMMITTER_NAME="Test",
        GIT_COMMITTER_EMAIL="test@example.com",
    )
