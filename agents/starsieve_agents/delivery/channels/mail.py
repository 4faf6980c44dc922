"""E-mail. Apprise reads the URL and knows the providers. Its own messages lack a fixed id, and links in their text."""

from email import policy
from email.message import EmailMessage
from email.utils import format_datetime, formataddr
from typing import Any

from apprise.plugins.email.smtp import AppriseSMTPController

from starsieve_agents.connections.private import Refused
from starsieve_agents.delivery.message import Message
from starsieve_agents.delivery.pages import render

LONGEST_LINE = 998
SEVEN_BITS = policy.SMTP.clone(cte_type="7bit")  # which every server takes


def send(account: Any, message: Message) -> None:
    """`account` is Apprise's NotifyEmail.

    The mail counts as sent if the server takes it for anyone: one wrong address must not repeat it to the others.
    """
    sender_name, sender = account.from_addr
    mail = EmailMessage(SEVEN_BITS)
    mail["Subject"] = message.subject.replace("=?", "=\u200b?")  # or it is read as an encoded word, line breaks and all
    mail["From"] = formataddr((sender_name or "starsieve", sender))
    mail["To"] = ", ".join(formataddr((name or "", address)) for name, address in account.targets)
    for header, addresses in (("Cc", account.cc), ("Reply-To", account.reply_to)):
        if addresses:
            mail[header] = ", ".join(sorted(addresses))
    mail["Date"] = format_datetime(message.local_time)
    mail["Message-ID"] = f"<{message.id}@{sender.rpartition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content(render("mail.txt", message=message))
    mail.add_alternative(render("mail.html", message=message), subtype="html")
    # Python may fold a plain subject before its first word, and some readers then show it with a space in front.
    content = mail.as_string(maxheaderlen=LONGEST_LINE if message.subject.isascii() else None)
    recipients = sorted({*(address for _, address in account.targets), *account.cc, *account.bcc})
    with AppriseSMTPController(
        account.smtp_host, account.port, account.secure_mode, account.user, account.password, account.verify_certificate
    ) as server:
        taken = [server.sendmail(sender, [recipient], content) for recipient in recipients]
    if not any(taken):
        raise Refused("the mail server did not take the message: check the sender's and the recipients' addresses")
