"""The errors that hncseg raises on purpose. Each message is one line that a user can act on."""


class HncsegError(Exception):
    """A job could not be done. The command line prints the message and exits with status 1."""


class InputError(HncsegError, ValueError):
    """A file, an array, a graph or a hint cannot be used."""


class OptionError(InputError):
    """An option, or a combination of options, suits no input. The exit status is 2."""


class ConvergenceError(HncsegError):
    """The eigensolver used up its iterations."""
