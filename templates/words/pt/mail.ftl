notice-subject = { $company }: { $attention ->
    [action_required] confirme o seu pagamento
   *[payment_failed] o seu pagamento não foi concluído
    }
notice-body =
    Olá,

    { $attention ->
        [action_required] O seu banco pede-lhe que confirme o pagamento de { $amount } que renova a sua subscrição com { $company }. Pode confirmá-lo na página segura da Stripe:
       *[payment_failed] O pagamento de { $amount } que renova a sua subscrição com { $company } não foi concluído. Pode pagar, com outro cartão se preferir, na página segura da Stripe:
    }

    { $link }

    Se já tratou do assunto, ignore esta mensagem. Foi enviada automaticamente; para qualquer dúvida, contacte { $company }.
finding-buyer_not_reached = O servidor de e-mail { $fate ->
    [deferred] ainda não aceitou
    [refused] recusou
   *[unknown] não confirmou
    } o aviso ao cliente de { $subscription }, cuja renovação está por pagar.
finding-buyer_not_reached-title = O cliente pode não ter sido avisado
finding-buyer_not_reached-advice = Abra a subscrição e envie ao cliente a ligação de pagamento. Isto fecha-se quando a renovação for paga.
finding-mail_failed-title = O e-mail não está a sair
finding-mail_failed = Não é possível usar o servidor de e-mail ({ $detail }). Os documentos continuam a ser emitidos.
finding-mail_failed-advice = Um administrador pode rever as definições de e-mail e enviar um teste. O que está em espera sai depois automaticamente.
finding-alert_undelivered-title = Alerta não entregue
finding-alert_undelivered = O servidor de e-mail não aceitou um alerta para { $recipient } ({ $detail }).
finding-alert_undelivered-advice = Confirme esse endereço, e se o endereço do remetente pode ser usado. O envio é repetido automaticamente.
finding-mail_not_set_up-title = Sem servidor de e-mail
finding-mail_not_set_up = Uma empresa pediu que os seus clientes fossem avisados das renovações falhadas, mas não há servidor de e-mail configurado.
finding-mail_not_set_up-advice = Um administrador pode configurá-lo nas definições de e-mail. Ou desligue esses avisos nas definições da empresa.
refusal-smtp_too_long = Nenhuma definição de e-mail pode ter mais de 500 carateres.
refusal-smtp_host_invalid = Indique apenas o nome do servidor de e-mail, como smtp.example.com. A porta tem um campo próprio.
refusal-smtp_port_invalid = A porta é um número de 1 a 65535, normalmente 587 para STARTTLS ou 465 para TLS.
refusal-smtp_unencrypted = Só um servidor de e-mail nesta mesma máquina (localhost) pode ser usado sem cifra. Escolha STARTTLS ou TLS.
refusal-smtp_from_invalid = O remetente tem de ser um endereço de e-mail, como alertas@example.com.
refusal-smtp_login_incomplete = Indique o utilizador e a palavra-passe, ou nenhum deles. Ao mudar de servidor ou de utilizador, escreva de novo a palavra-passe.
refusal-smtp_missing = Guarde primeiro o servidor de e-mail.
refusal-smtp_failed = A mensagem não foi enviada. Confirme o servidor, a porta, a cifra e as credenciais. A resposta foi: { $detail }
refusal-smtp_microsoft_login = O Microsoft 365 recusou as credenciais. Se o utilizador e a palavra-passe estão certos, o envio por SMTP com palavra-passe está desativado, como acontece por predefinição. Peça a quem administra o seu Microsoft 365 que o ative para esta caixa de correio, ou use um servidor de reencaminhamento (relay). A resposta foi: { $detail }
audit-mail_saved = Guardou o servidor de e-mail
audit-mail_turned_off = Desligou o e-mail
mail-test-subject = Faturista: mensagem de teste
mail-test-body = O e-mail funciona. Os alertas chegarão deste endereço.
alert-subject = { $company }: { $title }{ $count ->
    [0] {""}
   *[other] {" "}(e mais { $count })
    }
alert-digest-subject = Resumo diário: { $count ->
    [one] 1 assunto
   *[other] { $count } assuntos
    } à sua espera
alert-sales = { $count ->
    [one] 1 venda, paga em
   *[other] { $count } vendas, a mais antiga paga em
    } { $since }. { $deadline }
alert-since = desde { $since }
alert-items = { $count }, desde { $since }
alert-server = O servidor
alert-opening = Isto precisa de si hoje.
alert-digest-opening = Isto é tudo o que está à sua espera, a começar pelo mais urgente.
alert-open-queue = Para tratar disto, abra a consola:
mail-on = Ligado
mail-off = Por configurar
mail-about = Os alertas seguem para o responsável de cada empresa ou, se não tiver, para os administradores: de imediato quando é urgente, e num resumo às 08:00 se houver algo em aberto. Não contêm dados de clientes.
mail-host = Servidor SMTP
mail-host-hint = É indicado pelo seu fornecedor de e-mail, por exemplo smtp.example.com.
mail-security = Cifra
mail-security-starttls = STARTTLS (porta 587)
mail-security-tls = TLS (porta 465)
mail-security-none = Nenhuma, só para um servidor nesta máquina (porta 25)
mail-port = Porta
mail-port-hint = Só se não for a habitual.
mail-username = Utilizador
mail-username-hint = O Microsoft 365 só aceita aqui a palavra-passe se o administrador o permitir. Um relay pode não pedir utilizador.
mail-password = Palavra-passe
mail-password-hint = Se ficar em branco, mantém-se a que está guardada.
mail-from = Endereço do remetente
mail-from-hint = Os clientes também o veem, com o nome da empresa, se esta pedir que sejam avisados das renovações falhadas.
mail-test = Enviar mensagem de teste
mail-test-about = Experimente as definições guardadas com uma mensagem para { $email }.
mail-turn-off = Desligar o e-mail
mail-turn-off-effect = Estas definições são apagadas, e deixam de ser enviados alertas e avisos.
done-mail_saved = Guardado. Envie agora uma mensagem de teste.
done-mail_tested = O servidor de e-mail aceitou a mensagem. Confirme que chega, e que não vai para o spam.
done-mail_off = O e-mail está desligado.
