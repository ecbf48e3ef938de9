import pytest

from recallscope.text.secrets import mask_secrets
from tests.support.stores import add_pairs, chores

# Made up, and put together here so that no scanner takes this file for a leak.
TAIL = "a1B2c3D4e5F6g7H8i9J0"
KEY = f"sk-proj-{TAIL}{TAIL}"
PEM = (
    "-----BEGIN RSA PRIVATE "
    + f"KEY-----\n{TAIL * 3}\n{TAIL * 3}\nQQ==\n-----END RSA PRIVATE KEY-----"
)


@pytest.mark.parametrize(
    "text",
    [
        f"OPENAI_API_KEY=<{KEY}>",
        f"My Claude key is <sk-ant-api03-{TAIL}_x-{TAIL}>.",
        f"use <ghp_{TAIL}{TAIL[:16]}> to push",
        f"token <hf_{TAIL}{TAIL[:14]}>",
        "id <AKIA" + "Q7R2M5T8W1Z4C6V9>,",
        f'{{"api_key": "<{TAIL}>"}}',
        "DB_PASSWORD=<correcthorsebattery>",
        "DB_PASSWORD='<Tr0ub(4dor;3xyz>'",
        '{"password": "<Tr0ub4dor3xyz>"}',
        "  password: <Tr0ub4dor3xyz>",
        "redis://:<S3cr3tPw9>@db.test",
        f"我的密钥是<{KEY}>，对吗？",
        f"x-api-key: <{TAIL}>",
        f"https://maps.test/v1?key=<{TAIL}>&q=1",
        f"const apiKey: string = '<{TAIL}>'",
        "postgres://app:<s3cr3tpw>@db.test/main",
        f"Authorization: Bearer <{TAIL}{TAIL}>",
        f"Here it is:\n<{PEM}>\nWhy does it fail?",
    ],
)
def test_a_secret_is_masked_and_nothing_else(text):
    before, _, rest = text.partition("<")
    secret, _, after = rest.partition(">")
    assert mask_secrets(before + secret + after) == f"{before}[secret hidden]{after}"


@pytest.mark.parametrize(
    "text",
    [
        "The wifi password is tulip-4471.",
        "api_key = os.environ['OPENAI_API_KEY']",
        "API_KEY=your_api_key_goes_here_123",
        "tokenizer = GPT2Tokenizer; tokenizer_name = 'gpt2-medium'; max_tokens=config.gpt4_limit",
        "primary_key = models.Int64Field; s3_key = 'reports/2024/q1.csv'",
        "secret = base64.b64decode(hf_hub_download_with_retry_v2(x))",
        "API_KEY=$OPENAI_API_KEY",
        "password_hash = hashlib.sha256(raw)",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b on 8.8.8.8",
        "a task-management-application-for-2-teams, max_tokens=20000000",
    ],
)
def test_other_text_is_left(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize("preset", ["balanced", "classic"])
@pytest.mark.parametrize("summariser", ["model", "extractive"])
def test_no_later_prompt_or_summary_holds_a_pasted_key(quick, model, preset, summariser):
    quick.configure(preset=preset, summariser=summariser, temperature=0)
    pasted = f"My deploy fails with OPENAI_API_KEY={KEY}"
    pair, *_ = add_pairs(quick, [(pasted, "Check the quota."), *chores(2)], left=True)
    quick.summarise()
    trace = quick.chat("Why did my deploy fail?").trace
    assert TAIL not in str((model.requests, quick.summaries())) and pair.id in trace.prompt.masked
    assert quick.get(pair.id).input == pasted and quick.replay().exact
    assert KEY in quick.replay(mask_secrets=False).after.prompt.messages[0].content


def test_secrets_are_listed_for_forgetting(quick):
    first, _, second = add_pairs(
        quick, [(f"key {KEY}", ""), (PEM, ""), ("Again?", f"It is {KEY}.")]
    )
    key, pem = quick.secrets()
    assert (key.pairs, key.hint, pem.kind) == ((first.id, second.id), "sk-proj-a1…", "Private Key")
    assert TAIL not in repr(key)
    quick.forget(key.text)
    quick.forget(pem.text)
    assert quick.secrets() == quick.pairs() == []
