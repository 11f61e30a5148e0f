from datetime import timedelta

from django.utils import timezone

from catalog.readers.models import Device
from catalog.sync.models import Receipt

RECEIPT_LIFE = timedelta(days=30)


def forget_expired() -> None:
    Receipt.objects.filter(created_at__lt=timezone.now() - RECEIPT_LIFE).delete()
    Device.objects.filter(expiry__lt=timezone.now()).delete()
