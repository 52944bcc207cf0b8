def printed(record, seat=0):
    return "".join(text for _, text in record.seats[seat].log)
