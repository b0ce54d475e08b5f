"""Builds the Bolt app."""

from slack_bolt import App
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.runs.jury import Jury
from bot.slack.desk import Desk, error_code
from bot.slack.listeners import command, controls, intake, reuse, steering, votes
from bot.slack.publisher import Publisher
from bot.slack.router import Router
from core.errors import InputError

SCOPES = ("commands", "chat:write", "files:read", "files:write", "channels:read", "groups:read")


class Slack:
    def __init__(self, jury: Jury) -> None:
        settings = jury.settings
        if settings.slack_bot_token is None:
            raise InputError("Set SLACK_BOT_TOKEN to the app's Bot User OAuth Token, which starts with xoxb-.")
        token = settings.slack_bot_token.get_secret_value()
        self.client = WebClient(token, base_url=settings.slack_api_url)
        install = _identify(self.client, token)
        self.app = App(
            name="promptjury",
            client=WebClient(base_url=settings.slack_api_url),
            authorize=lambda: install,
            signing_secret=settings.slack_signing_secret.get_secret_value() if settings.slack_signing_secret else "",
            process_before_response=True,  # Listeners are quick, and this spares Bolt's polling for the ack.
        )
        self._desk = Desk(jury, self.client, str(install.team_id))
        self._publisher = Publisher(jury, self.client)
        router = Router(self.app, self._desk)
        for listeners in (command, intake, votes, steering, controls, reuse):
            listeners.register(router)

    def publish(self) -> None:
        self._publisher.catch_up()

    def close(self) -> None:
        self._desk.close()
        self._publisher.close()


def _identify(client: WebClient, token: str) -> AuthorizeResult:
    try:
        return AuthorizeResult.from_auth_test_response(bot_token=token, auth_test_response=client.auth_test())
    except SlackApiError as error:
        raise InputError(f"Slack refused SLACK_BOT_TOKEN ({error_code(error)}). Copy it again.") from None
    except OSError:
        raise InputError(f"Slack cannot be reached at {client.base_url}. Check the network.") from None
