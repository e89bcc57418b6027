"""Why a value may be unknown."""


class Why:
    """Plain strings, since enum members are slow."""

    SETTING = "setting"  # an argument of a constructor or of uncompiled code, which nobody gave
    INPUT = "input"  # an argument of a compile root, which nobody gave
    IMPORT = "import"  # it comes from a package that wasn't found
    NAME = "name"  # nothing was seen to bind it
    ATTRIBUTE = "attribute"  # nothing was seen to set it
    ELEMENT = "element"  # it was in a collection whose contents weren't followed
    RESULT = "result"  # of an operation that has no model
    UNLISTED = "unlisted"  # a library call that no table knows to trace
    DECORATOR = "decorator"  # one that couldn't be followed stands around the function
    CHOICE = "choice"  # a library picks its class by a name or a file that is not known
    CAPTURED = "captured"  # data decides a number or size, where no run showed that to trace
    FORM = "form"  # it traces in some forms, and this may not be one
    EXPOSED = "exposed"  # a module was given to code that may have changed it
    SIZE = "size"  # it comes from a shape that wasn't followed
    RAISES = "raises"  # the code that should give it raises
    CYCLE = "cycle"  # it depends on itself
    LIMIT = "limit"  # a bound on depth, size or steps was hit
    SKIPPED = "skipped"  # uncompiled code that a general run doesn't follow
