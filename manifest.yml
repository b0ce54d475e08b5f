display_information:
  name: Prompt Jury
  description: Searches for a better prompt, and lets your team judge it by voting in a thread.
  background_color: "#1f3a5f"
features:
  bot_user:
    display_name: Prompt Jury
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: true
  slash_commands:
    - command: /optimize
      description: Optimize a prompt on a labelled table
      usage_hint: "[help | list | status | cancel]"
      should_escape: false
  shortcuts:
    - name: Optimize a prompt
      type: message
      callback_id: optimize_file
      description: Start a run from the table in this message
oauth_config:
  scopes:
    bot:
      - commands       # /optimize and the message shortcut
      - chat:write     # the status message and the cards
      - files:read     # the table and the prompt that someone gives it
      - files:write    # the result's files
      - channels:read  # who is in a public channel, so that runs stay in it
      - groups:read    # the same for a private channel
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
