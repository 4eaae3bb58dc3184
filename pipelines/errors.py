"""The errors that users are shown. Each message names the cause and, where there is one, the fix.

LitwatchError
├── InputError       a file, query or argument cannot be understood
│   └── LimitError   it is past a stated limit
├── NotFoundError    no such paper, watch or model
├── SettingsError    litwatch.toml or the workspace is wrong
└── ServiceError     PubMed, the index or the mail server failed; worth trying again
"""


class LitwatchError(Exception):
    pass


class InputError(LitwatchError):
    pass


class LimitError(InputError):
    pass


class NotFoundError(LitwatchError):
    pass


class SettingsError(LitwatchError):
    pass


class ServiceError(LitwatchError):
    pass
