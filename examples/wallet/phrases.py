"""What the agent says in each language, and how it tells which one it is hearing."""

import re

REPLIES = {
    "en": {
        "balance": "Your balance is {balance} euros.",
        "amount": "How much would you like to send to {payee}?",
        "payee": "I can only pay your saved payees: {payees}.",
        "funds": "You have only {balance} euros, so I cannot send {amount}.",
        "confirm": "Send {amount} euros to {payee}? Please confirm.",
        "sent": "I sent {amount} euros to {payee}. Your balance is {balance} euros.",
        "cancelled": "Cancelled. Nothing was sent.",
        "idle": "No transfer is waiting. I can show your balance or send money.",
    },
    "es": {
        "balance": "Tu saldo es de {balance} euros.",
        "amount": "¿Cuánto quieres enviar a {payee}?",
        "payee": "Solo puedo pagar a tus contactos guardados: {payees}.",
        "funds": "Solo tienes {balance} euros, así que no puedo enviar {amount}.",
        "confirm": "¿Envío {amount} euros a {payee}? Confírmalo, por favor.",
        "sent": "He enviado {amount} euros a {payee}. Tu saldo es de {balance} euros.",
        "cancelled": "Cancelado. No se ha enviado nada.",
        "idle": "No hay ninguna transferencia pendiente. Puedo mostrar tu saldo o enviar dinero.",
    },
    "de": {
        "balance": "Dein Kontostand beträgt {balance} Euro.",
        "amount": "Wie viel möchtest du an {payee} senden?",
        "payee": "Ich kann nur an gespeicherte Empfänger zahlen: {payees}.",
        "funds": "Du hast nur {balance} Euro, daher kann ich nicht {amount} senden.",
        "confirm": "{amount} Euro an {payee} senden? Bitte bestätige.",
        "sent": "Ich habe {amount} Euro an {payee} gesendet. Dein Kontostand beträgt {balance} Euro.",
        "cancelled": "Abgebrochen. Es wurde nichts gesendet.",
        "idle": "Es wartet keine Überweisung. Ich kann den Kontostand zeigen oder Geld senden.",
    },
}


def language_of(text: str) -> str:
    """Guess the language of a first message from a few of its words."""
    if re.search(r"(?i)\b(envía|enviar|paga|saldo)\b", text):
        return "es"
    if re.search(r"(?i)\b(sende|senden|überweise|kontostand)\b", text):
        return "de"
    return "en"
