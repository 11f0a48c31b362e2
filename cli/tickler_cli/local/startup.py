"""What the local stack does to the stored data when it starts."""

from tickler.actions.access.keys import store_key
from tickler.actions.backfill import backfill_lists
from tickler.actions.rearm import rearm
from tickler.engine.clock import Clock
from tickler.engine.store import Store
from tickler.records.api_key import id_of, key_of
from tickler.records.chat import Chat
from tickler.records.delivery import Delivery
from tickler.records.record import Key
from tickler.records.run import Run
from tickler.services import Services
from tickler_cli.local.sqlite_engine.database import Database
from tickler_cli.local.sqlite_engine.table import SqliteTable

TENANT = "default"


def install_admin_key(database: Database, table: SqliteTable, now: Clock, secret: str) -> None:
    """Store the key, and delete the one that an earlier start stored: a key works only while it is given."""
    for (earlier,) in database.read("SELECT value FROM server_state WHERE name = 'admin_key_id'"):
        if earlier != id_of(secret):
            table.discard([key_of(earlier)])
    if table.get(key_of(id_of(secret))) is None:
        database.write("REPLACE INTO server_state VALUES ('admin_key_id', ?)", (id_of(secret),))
        store_key(Store(table, now), now, secret, TENANT, ["admin"])


def upgrade_records(services: Services, database: Database) -> None:
    """Do at once what a deployed stack's sweeper does over some minutes after an update."""
    done = False
    while not done:
        with database.batch():
            done = backfill_lists(services)


def resume_work(services: Services, database: Database) -> None:
    """The last server's workers and messages ended with it. Free what they held, and queue it all again."""
    rearm(services, runners_gone=True)

    def waiting(kind: str) -> list[Key]:
        query = "SELECT pk, sk FROM items INDEXED BY wake WHERE wake_at IS NOT NULL AND sk LIKE ? ORDER BY id"
        return [Key(*row) for row in database.read(query, (f"{kind}#%",))]

    now = services.now()
    services.store.table.discard(waiting("places"))
    for run in services.store.get_many(Run, waiting("run")):
        if run.is_ready(now):
            services.queues.send_run(run.key)
    for delivery in services.store.get_many(Delivery, waiting("delivery")):
        if delivery.is_ready(now):
            services.queues.send_delivery(delivery.key, delivery.queue_group)
    for chat in services.store.get_many(Chat, waiting("chat")):
        services.queues.send_delivery(chat.key, chat.queue_group)
