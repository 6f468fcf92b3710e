"""A made-up shop's help articles, and model-labelled requests about them."""

ENGLISH = {
    "refunds": (
        "Refund policy",
        "You can ask for a refund within 30 days of purchase. We pay it to the card you used, and it arrives "
        "within five business days. Gift cards and sale items are not refundable.",
    ),
    "password": (
        "Resetting your password",
        "Choose Forgot password on the sign-in page and enter your email address. We send a link that works "
        "for one hour. After five failed attempts the account is locked for fifteen minutes.",
    ),
    "shipping": (
        "Shipping",
        "Orders leave our warehouse within two days. Standard delivery takes three to five days in Europe and "
        "up to two weeks elsewhere. You get a tracking number once the parcel is on its way.",
    ),
    "invoices": (
        "Invoices and VAT",
        "Download past invoices from Settings, then Billing. Companies can add a VAT number there, which then "
        "appears on each new invoice.",
    ),
    "closing": (
        "Closing your account",
        "Open Settings and choose Delete account. Your personal data is erased after 14 days, and this cannot "
        "be undone.",
    ),
}

# By language: the articles, requests with their answers, and unrelated requests.
OTHER_LANGUAGES = {
    "Russian": (
        {
            "refunds": (
                "Возврат денег",
                "Вернуть товар можно в течение 30 дней после покупки. Деньги поступят на вашу карту за пять "
                "рабочих дней.",
            ),
            "password": (
                "Сброс пароля",
                "Нажмите «Забыли пароль» на странице входа и введите адрес почты. Ссылка действует один час.",
            ),
            "shipping": ("Доставка", "Мы отправляем заказы за два дня. Курьер привезёт посылку за неделю."),
        },
        [
            ("Как вернуть деньги за покупку?", "refunds"),
            ("Сколько времени занимает возврат денег?", "refunds"),
            ("Как оформить возврат?", "refunds"),
            ("Я забыл пароль, что мне делать?", "password"),
            ("Как сбросить пароль?", "password"),
            ("Когда доставят мой заказ?", "shipping"),
        ],
        ["Как испечь хлеб на закваске?", "Какая завтра погода в Москве?", "Сколько дней можно хранить суп?"],
    ),
    "Chinese": (
        {
            "refunds": ("退款政策", "购买后三十天内可以申请退款。款项将在五个工作日内退回到您的银行卡。"),
            "password": (
                "重置密码",
                "在登录页面点击“忘记密码”并输入邮箱地址。我们发送的链接在一小时内有效。",
            ),
            "shipping": ("配送说明", "订单会在两天内发货。快递通常需要三到五天送达。"),
        },
        [
            ("如何申请退款？", "refunds"),
            ("退款需要多久？", "refunds"),
            ("请问退款多久能到账？", "refunds"),
            ("我忘记密码了怎么办？", "password"),
            ("我的订单什么时候发货？", "shipping"),
        ],
        ["怎么做酸面包？", "明天北京的天气怎么样？", "我们可以在哪里看足球比赛？"],
    ),
    "Japanese": (
        {
            "refunds": (
                "返金について",
                "購入から30日以内であれば返金を申請できます。返金には5営業日かかります。",
            ),
            "password": (
                "パスワードの再設定",
                "ログイン画面でメールアドレスを入力してください。リンクをお送りします。",
            ),
        },
        [("返金はどのくらいかかりますか？", "refunds"), ("パスワードを忘れました", "password")],
        ["パンの焼き方を教えてください", "明日の天気はどうですか？", "ここで泳ぐことはできますか？"],
    ),
    "German": (
        {
            "refunds": (
                "Rückerstattung",
                "Sie können innerhalb von 30 Tagen eine Rückerstattung beantragen. Das Geld ist nach fünf "
                "Werktagen wieder auf Ihrer Karte.",
            ),
            "password": (
                "Passwort zurücksetzen",
                "Klicken Sie auf der Anmeldeseite auf „Passwort vergessen“. Der Link ist eine Stunde gültig.",
            ),
        },
        [
            ("Wie lange dauert die Rückerstattung?", "refunds"),
            ("Ich habe mein Passwort vergessen", "password"),
        ],
        [
            "Wie backe ich ein Brot mit Sauerteig?",
            "Wer ist der Trainer von Bayern?",
            "Können Sie mir ein Hotel empfehlen?",
        ],
    ),
    "Spanish": (
        {
            "refunds": (
                "Reembolsos",
                "Puede pedir un reembolso en los 30 días siguientes a la compra. El dinero llega a su tarjeta "
                "en cinco días hábiles.",
            ),
            "password": (
                "Cambiar la contraseña",
                "Pulse «Olvidé mi contraseña» en la página de acceso. El enlace es válido durante una hora.",
            ),
        },
        [("¿Cuánto tarda un reembolso?", "refunds"), ("No recuerdo mi contraseña", "password")],
        [
            "¿Cómo se hace el pan de masa madre?",
            "¿Cuál es la capital de Francia?",
            "¿Quién ganó el partido de la liga?",
        ],
    ),
}
