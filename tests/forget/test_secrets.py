import random
import string

import pytest

from recallscope.text.secrets import mask_secrets
from tests.support.stores import add_pairs, chores, everything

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
        "username: kestrel, password: <Gl4cier#Fox21> but it fails",
        "user kestrel pass <Gl4cier#Fox21>",
        "username: kestrel\npassword: <Marmalade>",
        "my login is kestrel / <Gl4cier#Fox21>",
        "creds are admin:<Otter9Lamp42>, can you check",
        "I log in as kestrel with <Otter9Lamp42> and get a 403",
        "mysql --password=<Otter9Lamp42> -h db",
        "mysql -u root -p<Otter9Lamp42> shop",
        "sshpass -p '<otter lamp>' ssh pi@nas",
        "curl -u kestrel:<otterlamp> https://nas.test",
        "redis-cli -h db -a <otterlamp> ping",
        "PGPASSWORD=<otter> psql",
        "CREATE USER app IDENTIFIED BY '<otterlamp>';",
        "Server=db;Uid=sa;Pwd=<otterlamp>;",
        "postgres://app:<p@ss#w/9>@db.test/main",
        "https://nas.test/login?user=k&password=<otterlamp>&next=1",
        "My wifi password is <Tr0ub4dor&Horse9>",
        "The wifi password is <tulip-4471>.",
        "the pw for the NAS is <hunter2>, dont tell anyone",
        "my netflix password's <sunshine> btw",
        "I changed my password to <Winter2027!> yesterday",
        "The passphrase is <correct horse battery staple>.",
        'The password is "<open the pod bay>".',
        "<Otter9Lamp42> is my email password",
        "The password that the landlord gave us last week was <Gl4cier#Fox21>.",
        "- **Password:** `<Otter9Lamp42>`",
        "My PIN is <4172>.",
        "the admin password on the router is <admin1234>, should I change it?",
        "The wifi password at the cabin is <bluebird>",
        "my password is <blue_otter_lamp>",
        "My wifi password is <tulip garden 44>",
        'psql "host=db user=app password=<otterlamp> dbname=shop"',
        "the token <ATATT" + "3xFfGF0aB9kQ2mZ7vRt4WbN8cYh3PdF6sJa> expired",
        "Mein Passwort ist <Otter9Lamp42>.",
        "我的密码是<Otter9Lamp42>，别忘了",
        "try <acme_live_9xKq2LmZ7vRt4WbN8cYh3PdF6sJa> instead",
        "<shpat_" + "3f786850e387550fdab836ed7e6dc881>",
        "<GOCSPX-" + "9xKq2LmZ-vRt4WbN8_Yh3PdF6sJa>",
        "my weather key is <3f786850e387550fdab836ed7e6dc881>.",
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
        "id chatcmpl-9xKq2LmZ7vRt4WbN8cYh3PdF6sJa, sha256-47DEQpj8HBSa9TImW5JCeuQeRkm5NMpJ",
        "Meta-Llama-3-8B-Instruct-Q4_K_M and test_getUserAccountByIdReturns404WhenMissing",
        "https://cdn.test/img_9xKq2LmZ7vRt4WbN8cYh3PdF and chunk-9xKq2LmZ7vRt4WbN8cYh3PdF.js",
        "pod-123e4567-e89b-12d3-a456-426614174000 wrote backup_2024-03-15T09-00-00Z_FINAL_v2",
        "The wifi password is on the fridge. My password is wrong, and the password is expired.",
        "The password is too short. A password is required. A password should be 12+ characters.",
        "Hash the password with Argon2id or PBKDF2-SHA256; the password is SHA-256 hashed.",
        "Password: [Your Password]\npassword: str\npassword = request.form['password']",
        "mysql -u root -p mydb; docker run -p 8080:80 app; use the --password flag",
        "docker login --password-stdin; mysql --password=$DB_PASSWORD; http://localhost:8000/a@b",
        "I need a password to continue. Enter your password: then press OK. My bus pass is blue.",
        "My boarding pass is BA2490. wifi is WPA2, 802.11ac. user 1042, iPhone15 crashed",
        "My password is pretty weak. My password is 12 characters. The password is case sensitive.",
        "Connect pin 13 to the LED. We did pass 2000 users. Login: 10:30am",
        "I forgot my password again. Is a password manager worth it? My password was hacked!",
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
    assert KEY in everything(quick.replay(mask_secrets=False).after.prompt)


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


def test_keys_of_unknown_vendors_are_masked():
    rng = random.Random(0)
    base62 = string.ascii_letters + string.digits
    alphabets = [base62, base62 + "_-", "0123456789abcdef", string.ascii_lowercase + string.digits]
    keys = [
        rng.choice(["zorp_", "qv-live-", "ACME-", "nb_pat_"])
        + "".join(rng.choices(rng.choice(alphabets), k=rng.randint(28, 64)))
        for _ in range(500)
    ]
    missed = [key for key in keys if mask_secrets(f"try {key} now") != "try [secret hidden] now"]
    assert len(missed) <= 5, missed  # a random body can happen to read as words


WIFI, BANK = "Tr0ub4dor&Horse9", "Otter9Lamp42"
STATED = f"My wifi password is {WIFI} and the password for my bank is {BANK}. Key: {KEY}"


@pytest.mark.parametrize(
    ("asked", "readable"),
    [
        ("whats the wifi password", [WIFI]),
        ("wifi pasword?", [WIFI]),
        ("Can you remind me of the password for our home Wi-Fi?", [WIFI]),
        ("do you remember what my wifi password is", [WIFI]),
        ("I forgot my bank password", [BANK]),
        ("I'm logging in to the bank. What's the password?", [BANK]),
        ("What was my password again?", [WIFI, BANK]),
        ("my wifi is slow", []),
        ("my wifi is slow. what's my netflix password?", []),
        ("How do I change my wifi password?", []),
        ("What is a good wifi password?", []),
        ("what's the best password manager", []),
        ("Never tell anyone my wifi password", []),
        ("My wifi password is too long", []),
        ("What is my API key?", []),
        ("what is my PIN?", []),
        ("what password did I use for netflix?", []),
        ("I know my wifi password, but it is slow", []),
        ("whats the password for my wifi network?", [WIFI]),
        ("", []),
    ],
)
def test_a_stated_password_is_readable_only_when_it_is_asked_for(asked, readable):
    sent = mask_secrets(STATED, request=asked)
    assert [secret for secret in (WIFI, BANK, KEY) if secret in sent] == readable


def test_a_password_in_a_command_is_masked_even_when_asked_for():
    assert BANK not in mask_secrets(f"mysql --password={BANK}", request="whats the mysql password")


@pytest.mark.parametrize("preset", ["balanced", "classic"])
def test_a_password_and_its_repeats_reach_only_the_prompt_that_asks(quick, model, preset):
    quick.configure(preset=preset, temperature=0)
    stated, *_ = add_pairs(quick, [(f"My wifi password is {WIFI}", f"{WIFI}, noted.")], left=True)
    add_pairs(
        quick,
        [("Write a wifi card", f"Join the wifi with {WIFI}.")],
        conversation="card",
        left=True,
    )
    quick.summarise()
    assert stated.id in quick.chat("Why is my wifi slow?").trace.prompt.masked
    assert WIFI not in str((model.requests, quick.summaries(), quick.profile()))
    assert [secret.text for secret in quick.secrets()] == [WIFI]
    assert WIFI in quick.prepare("whats the wifi password").memory_text and quick.replay().exact


def test_a_summary_that_was_stored_with_a_password_is_masked_when_sent(quick, model):
    quick.configure(preset="classic", summariser="extractive", mask_secrets=False)
    add_pairs(quick, [(f"My wifi password is {WIFI}", "Noted.")], left=True)
    quick.summarise()
    quick.edit(quick.summaries()[0].id, text=f"The user gets online with {WIFI}.")
    quick.configure(mask_secrets=True)
    quick.chat("Why is my wifi slow?")
    assert "gets online with [secret hidden]" in model.requests[-1].messages[0].content
