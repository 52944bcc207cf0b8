import io
import zipfile


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """Keys are paths, taken just as they are, or ZipInfo objects."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path) if isinstance(path, str) else path, content, method)
    return buffer.getvalue()


def link(path):
    info = zipfile.ZipInfo(path)
    info.external_attr = 0o120777 << 16
    return info


def as_bytes(files):
    return {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
