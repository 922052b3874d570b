"""Code that loads vendor libraries, and so runs only in a child process, on the Python that has CuPy."""
