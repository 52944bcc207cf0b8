def printed(record, seat=0):
    return "".join(text for _, text in record.seats[seat].log)


def as_bytes(files):
    return {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
