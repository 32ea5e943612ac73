audit-tax_rule_saved = Guardou uma regra de IVA
audit-series_chosen = Escolheu uma série
refusal-provider_tax_unknown = O programa de faturação não tem nenhum imposto «{ $value }» acima de 0%. Escolha um da lista.
refusal-exempt_tax_missing = Não se sabe que imposto de 0% usar nas linhas isentas. Crie um no programa de faturação ou, se houver vários, escolha um no mapa de IVA da empresa.
refusal-rates_disagree = A Stripe cobrou { $charged }% e essa escolha é de { $mapped }%. Escolha uma com a mesma taxa.
refusal-series_unregistered = O programa de faturação não tem a série { $series } comunicada à AT para { $kind }. Comunique-a lá, ou escolha outra.
audit-tax_rule_removed = Removeu uma regra de IVA
audit-default_exemption_set = Definiu a isenção por omissão
audit-exempt_tax_set = Escolheu o imposto das linhas isentas
audit-standing_tax_set = Deu uma instrução permanente de IVA
audit-standing_tax_removed = Retirou uma instrução permanente de IVA
audit-series_removed = Deixou de usar uma série
audit-details_changed = Alterou os dados de uma empresa
audit-documents_chosen = Escolheu os documentos a emitir
audit-buyer_settings_changed = Alterou as opções dos clientes
audit-exclusion_added = Adicionou uma exclusão
audit-exclusion_removed = Removeu uma exclusão
audit-stripe_connected = Ligou a Stripe
audit-endpoint_created = Criou o webhook na Stripe
audit-webhook_secret_added = Adicionou um segredo do webhook
audit-webhook_secrets_dropped = Removeu os segredos antigos do webhook
audit-provider_connected = Ligou o programa de faturação
audit-provider_authorised = Autorizou o acesso ao programa de faturação
audit-company_activated = Ativou uma empresa
audit-company_paused = Pôs uma empresa em pausa
audit-rehearsal_started = Iniciou um ensaio
audit-rehearsal_stopped = Interrompeu um ensaio
refusal-slug_reserved = O nome curto «new» está reservado. Escolha outro.
refusal-text_too_long = Tem um limite de { $limit } caracteres.
refusal-field_blank = Preencha «{ $label }».
refusal-stripe_account_changed = Esta empresa tem vendas reais que estas credenciais não conseguem ler. Use uma chave real da mesma conta Stripe. Para outra conta, ou para o modo de teste, arquive esta empresa e adicione uma nova.
refusal-pause_first = Esta chave precisa de um novo webhook. Ponha a empresa em pausa, guarde a chave, configure o webhook e retome.
refusal-permissions_missing = A chave Stripe não tem permissão para ler: { $names }. Edite a chave na Stripe e acrescente-as.
refusal-connect_code_spent = Esta resposta da Stripe já foi usada. Veja a configuração da empresa, e só volte a ligar se não estiver ligada.
refusal-connect_other_session = Esta ligação foi iniciada noutra sessão. Comece de novo na configuração da empresa.
refusal-connect_declined = O acesso não foi concedido na Stripe. Pode tentar de novo na configuração da empresa.
refusal-endpoint_needs_key = Guarde primeiro a chave Stripe da empresa.
refusal-endpoint_exists = A Stripe já tem um webhook para este endereço. Abra-o lá, revele o segredo de assinatura e cole-o aqui.
refusal-endpoint_forbidden = A chave não pode criar webhooks. Dê-lhe escrita em Webhook Endpoints, ou crie o webhook à mão e cole o segredo.
refusal-webhook_secrets_full = Já há { $limit } segredos. Remova primeiro os antigos.
refusal-application_invalid = O identificador de uma aplicação Connect começa por ca_.
refusal-exclusions_full = Uma empresa pode ter até { $limit } exclusões.
refusal-activation_faults = Há algo que impediria a emissão de vendas. Corrija-o, ou confirme que quer ativar mesmo assim.
refusal-rehearsal_days = Um ensaio abrange 30, 60 ou 90 dias.
refusal-rehearsal_unconnected = Ligue primeiro a Stripe e o programa de faturação: o ensaio lê os pagamentos de uma e os impostos do outro.
refusal-rules_unchosen = Escolha o IVA de pelo menos um caso.
refusal-choices_contradict = Duas escolhas cobrem o mesmo caso com resultados diferentes. Deixe «qualquer país» só numa delas.
refusal-tax_rate_invalid = O identificador de uma taxa da Stripe começa por txr_.
refusal-tax_rate_unknown = A conta Stripe da empresa não tem a taxa { $value }.
done-company_added = A empresa foi adicionada. Nada é emitido até a ativar.
done-stripe_connected = A Stripe está ligada.
done-endpoint_ready = O webhook está na Stripe, e o segredo ficou guardado.
done-secret_added = O segredo foi guardado. Não volta a ser mostrado.
done-secrets_dropped = Agora só é aceite o segredo mais recente.
done-provider_checked = O programa de faturação aceitou as credenciais.
done-provider_rules_dropped = Ligado. É outra conta, pelo que as regras com impostos da anterior foram removidas. Escolha-as de novo e confirme as séries.
done-exclusion_removed = Removida. As vendas que excluía passam para os Pendentes, onde confirma que não foram faturadas por outro meio.
done-activated = A empresa está ativa.
done-paused = A empresa está em pausa.
done-rules_saved = { $count ->
    [one] A regra foi guardada.
   *[other] Foram guardadas { $count } regras.
    }
companies-none = Bem-vindo ao Faturista
companies-none-help = Adicione uma empresa cliente que venda pela Stripe. Liga as contas, faz um ensaio com os pagamentos reais, e só depois se emite alguma coisa.
companies-none-ask = Ainda não lhe foi atribuída nenhuma empresa. Fale com um administrador.
company-add = Adicionar empresa
company-add-about = Começa inativa. A página seguinte mostra o que falta fazer.
company-open = Pendentes
company-last-event = Último evento
company-sales-count = { $count ->
    [0] { $count } vendas
    [one] 1 venda
   *[other] { $count } vendas
    }
company-sales-30 = Vendas em 30 dias
company-euros-30 = Vendido em euros, com IVA
company-nothing-open = Nada espera por uma pessoa.
company-accounts = Contas e definições
company-pause = Pausar a emissão
company-pause-about = Em pausa, os pagamentos ficam guardados e nada é enviado ao programa de faturação. Os prazos legais continuam a contar.
company-resume = Retomar a emissão
account-unconnected = Por ligar
account-unnamed = Ligação guardada; conta por identificar
live-mode = Modo real
health-setting_up = Em configuração
health-setting_up-about = Nada é emitido até a empresa ser ativada.
health-paused = Em pausa
health-paused-about = Os pagamentos ficam guardados, e são emitidos quando retomar.
health-blocked = Parada
health-blocked-about = Um problema está a travar o trabalho. Tudo retoma sozinho quando estiver resolvido.
health-starts_later = Começa mais tarde
health-starts_later-about = A data de início ainda não chegou, pelo que os pagamentos de hoje não são faturados.
health-attention = A rever
health-attention-about = Está a emitir, e há pendentes à espera de uma pessoa.
health-well = Em dia
health-well-about = Está a emitir, e nada espera por uma pessoa.
ago-now = agora
ago-minutes = há { $count } min
ago-hours = há { $count } h
ago-days = { $count ->
    [one] há 1 dia
   *[other] há { $count } dias
    }
chart-title = Últimos 30 dias
chart-daily = Vendas por dia
chart-peak = Máximo num dia: { $peak }
chart-label = Vendas por dia nos últimos 30 dias: { $count } ao todo, no máximo { $peak } num dia.
trouble-since = Desde { $time }.
trouble-try-now = Tentar agora
deliveries-title = Entregas recusadas ou ignoradas
delivery-latest = Última: { $time }.
delivery-bad_signature = Assinatura errada
delivery-cause-bad_signature = Normalmente, o segredo guardado é de outro webhook, ou foi substituído na Stripe.
delivery-stale_signature = Assinatura fora de tempo
delivery-cause-stale_signature = Normalmente, o relógio do servidor está desacertado mais de cinco minutos.
delivery-malformed = Não era um evento
delivery-cause-malformed = Vinha assinada, mas não é um evento da Stripe.
delivery-unused_type = Tipo não utilizado
delivery-cause-unused_type = Inofensivo: o webhook envia mais tipos de evento do que os necessários.
delivery-thin_event = Evento reduzido
delivery-cause-thin_event = O webhook foi criado com o formato «Thin». Crie-o de novo com «Snapshot».
delivery-other_mode = Do outro modo
delivery-cause-other_mode = Eventos de teste com uma chave real, ou o contrário. Nunca são faturados.
delivery-unknown_account = De outra conta
delivery-cause-unknown_account = Vieram de uma conta ligada que não é de nenhuma empresa daqui.
tasks-progress = { $done } de { $total } passos concluídos
tasks-continue = Continuar a configuração
tasks-next = Passo seguinte
tasks-all = Todos os passos
task-done = Concluído
task-to_do = Por fazer
task-later = Ainda não
task-optional = Opcional
step-details = Dados da empresa
step-details-about = O nome, a data de início e quem a acompanha.
step-details-summary = Fatura os pagamentos a partir de { $day }
step-stripe = Ligar a Stripe
step-stripe-about = O acesso com que o Faturista lê os pagamentos da empresa.
step-webhook = Webhook da Stripe
step-webhook-about = É por aqui que a Stripe avisa de cada pagamento, no momento.
step-provider = Programa de faturação
step-provider-about = O programa certificado que numera e comunica os documentos.
step-documents = Documentos
step-documents-about = FT ou FR, em rascunho ou finalizadas.
step-series = Série
step-series-about = A série em que se emite este ano.
step-buyers = Opções dos clientes
step-buyers-about = Onde vem o NIF, saldo do cliente, vendas pelo Connect e avisos de pagamento falhado.
step-exclusions = Exclusões
step-exclusions-about = Vendas que já são faturadas por outro meio, como o plug-in de uma loja.
step-rehearsal = Ensaio
step-rehearsal-about = Veja o que seria emitido para os pagamentos recentes, sem emitir.
step-rehearsal-summary = Seriam emitidas: { $issued }. Ficariam em revisão: { $stopped }.
step-taxes = Mapa de IVA
step-taxes-about = A que corresponde, no documento, cada imposto cobrado na Stripe.
step-activate = Rever e ativar
step-activate-about = Uma última revisão das definições com que os documentos são emitidos.
setting-change = Alterar
setting-remove = Remover
check-and-save = Verificar e guardar
check-again = Verificar de novo
secret-kept = { $label } (em branco, mantém-se o que está guardado)
field-company-name = Nome da empresa
field-short-name = Nome curto (opcional)
field-short-name-hint = Entra nos endereços e não pode ser alterado: letras, algarismos e hífenes. Em branco, é tirado do nome.
field-start-date = Data de início
field-start-date-hint = Todos os pagamentos a partir deste dia são faturados pelo Faturista. Escolha um dia a partir do qual ninguém faturou à mão.
field-time-zone = Fuso horário
zone-Europe-Lisbon = Continente
zone-Atlantic-Madeira = Madeira
zone-Atlantic-Azores = Açores
field-reviewer = Responsável
field-reviewer-hint = Trata dos pendentes da empresa e recebe os seus alertas.
reviewer-nobody = Ninguém em particular
field-document-type = Tipo de documento
invoice-type-FR = Fatura-recibo (FR)
invoice-type-FT = Fatura (FT)
field-receipt = Com a FT, emitir também o recibo
field-on-terms = Faturas a prazo
field-on-terms-hint = As que a Stripe envia ao cliente, para pagar até uma data de vencimento. Se passar a faturar na finalização, as que estiverem em aberto aguardam a sua confirmação.
on-terms-at_finalisation = FT quando a Stripe a finaliza, e um recibo por cada pagamento
on-terms-at_payment = Só quando é paga: a fatura Stripe apenas pede um adiantamento
on-terms-undecided = Por decidir: avisar se houver alguma
with-receipt = com recibo
field-finalize = Rascunho ou final
field-finalize-hint = Um rascunho pode ser eliminado, mas não cumpre o prazo legal. Um documento final só pode ser anulado ou creditado.
finalize-false = Deixar em rascunho, para uma pessoa finalizar
finalize-true = Finalizar automaticamente
documents-final = { $kind }, finalizada
documents-draft = { $kind }, em rascunho
field-send-email = Pedir ao programa que envie cada documento ao cliente por e-mail
field-send-email-hint = Um PDF pode precisar de assinatura ou selo qualificado para valer como fatura eletrónica. Confirme que está ativo no programa de faturação.
field-default-description = Descrição por omissão (opcional)
field-default-description-hint = Para pagamentos que não dizem o que foi vendido. Sem ela, ficam à espera de uma pessoa.
field-tax-id-fields = Outros nomes do campo do NIF
field-tax-id-fields-hint = Os campos do Checkout e os metadados chamados «nif», «contribuinte», «vat» ou «tax_id» são sempre lidos. Separe outros por vírgulas.
field-customer-balance = Quando o saldo do cliente na Stripe paga parte de uma venda
balance-policy-review = Perguntar de cada vez
balance-policy-total = Emitir pelo total da venda
balance-policy-paid = Emitir pelo valor pago
field-connect-sales = Quando uma venda indica outra conta pelo Stripe Connect
field-connect-sales-hint = Só para uma empresa que tenha uma plataforma, como um marketplace, e transfira dinheiro para terceiros.
connect-sales-false = Perguntar de cada vez
connect-sales-true = Emitir pelo total: a empresa é sempre a vendedora
field-buyer-notices = A Stripe já envia e-mails aos clientes cuja renovação falha?
field-buyer-notices-hint = A empresa vê isto nas definições do Billing, na Stripe. Se ambos escreverem, o cliente recebe duas mensagens.
buyer-notices-false = Sim, ou não sei: o Faturista não envia nada
buyer-notices-true = Não: o Faturista avisa-os, pelo servidor de e-mail do gabinete
exclusion-add = Adicionar exclusão
exclusions-count = { $count ->
    [0] Nenhuma
    [one] 1 exclusão
   *[other] { $count } exclusões
    }
exclusion-by-metadata = Vendas com uma chave de metadados
exclusion-by-application = Vendas feitas por uma aplicação Connect
exclusion-by-product = Vendas de um produto
field-exclusion-key = Chave
field-exclusion-key-hint = Como aparece na página do pagamento na Stripe, por exemplo «order_id».
field-exclusion-value = Valor da chave (opcional)
field-exclusion-value-hint = Em branco, é excluída qualquer venda que tenha a chave.
excluded-application = Feitas pela aplicação { $id }
excluded-product = Com o produto { $id }
excluded-key = Com a chave de metadados «{ $key }»
excluded-value = Com o metadado «{ $key }» igual a «{ $value }»
stripe-connected = Conta Stripe
stripe-whose = As credenciais abrem a conta { $id }. Confirme que é a desta empresa.
stripe-whose-unknown = A chave não pode dizer de quem é a conta. O ensaio mostra de quem são os pagamentos.
permissions-lacking = { $count ->
    [one] Falta 1 permissão de leitura. Peça ao cliente que edite a chave na Stripe; a chave continua a ser a mesma.
   *[other] Faltam { $count } permissões de leitura. Peça ao cliente que edite a chave na Stripe; a chave continua a ser a mesma.
    }
permission-granted = Lê
permission-missing = Em falta
key-title = Com uma chave restrita
key-replace = Substituir a chave
field-stripe-key = Chave restrita
field-stripe-key-hint = Começa por rk_live_. Fica guardada cifrada e não volta a ser mostrada.
key-letter-title = Instruções para o cliente
key-letter-about = Clique no texto para o selecionar e copie-o para uma mensagem.
key-letter =
    Para faturarmos os seus pagamentos Stripe, precisamos de uma chave restrita, que pode revogar quando quiser.

    1. Abra https://dashboard.stripe.com/apikeys, escolha criar uma chave restrita e chame-lhe Faturista.

    2. Dê-lhe leitura («Read») em: { $permissions }.

    3. Dê-lhe escrita («Write») em Webhook Endpoints, para configurarmos os avisos de pagamento. Dê-lhe escrita em Subscriptions só se quiser que as possamos suspender, alterar ou cancelar.

    4. Crie a chave, que começa por rk_live_, e entregue-a por um gestor de palavras-passe ou pessoalmente, e não por e-mail.
connect-title = Ou pelo Stripe Connect
connect-about = Sem chave nem webhook para configurar. Um administrador da conta Stripe da empresa tem de aprovar neste navegador.
connect-start = Ligar com a Stripe
webhook-through-connect = Não há nada a fazer: os eventos desta empresa chegam pelo webhook Connect do gabinete.
webhook-not-public = A Stripe só entrega eventos reais a um endereço https público, e este servidor não conhece o seu. Peça a quem trata dele que defina o endereço público.
webhook-last = Última entrega
webhook-create-title = Deixar o Faturista criá-lo
webhook-create-about = Cria o webhook na conta Stripe da empresa, se ainda lá não estiver, e guarda o segredo. A chave precisa de escrita em Webhook Endpoints.
webhook-create = Criar o webhook
webhook-by-hand = Ou criá-lo à mão
webhook-by-hand-about = Na Stripe, em Programadores, Webhooks, adicione um destino com o formato «Snapshot», este endereço e estes eventos. Depois cole o segredo.
webhook-roll = Substituir o segredo
webhook-roll-about = Gere um novo na Stripe, no webhook com este endereço, e adicione-o aqui. Os dois funcionam até remover o antigo.
webhook-types = Eventos a enviar
field-webhook-secret = Segredo de assinatura
field-webhook-secret-hint = Começa por whsec_.
secret-add = Adicionar o segredo
secrets-saved = Segredos guardados
secrets-count = { $count ->
    [0] Sem segredo
    [one] 1 segredo
   *[other] { $count } segredos
    }
secrets-drop = Remover os segredos antigos
secrets-drop-about = A Stripe já assina com o último segredo adicionado, pelo que os outros podem ser removidos.
platform-about = Opcional. Se o gabinete tiver uma plataforma Stripe Connect, os clientes ligam-se com uma aprovação, sem entregar chaves.
platform-companies = { $count ->
    [0] { $count } empresas
    [one] 1 empresa
   *[other] { $count } empresas
    }
platform-title = A plataforma do gabinete
field-platform-key = Chave secreta da plataforma
field-platform-key-hint = Começa por sk_live_, ou sk_test_ para testes.
field-client-id = Identificador de cliente OAuth
field-client-id-hint = Nas definições do Connect, na Stripe, em OAuth. Começa por ca_.
platform-return = Adicione este endereço de redirecionamento nessa mesma página:
platform-webhook = Na conta da plataforma, adicione um webhook para os eventos das contas ligadas, com este endereço. Depois cole o segredo.
provider-which = Que programa usa a empresa?
provider-switch = Usar antes o { $name }
provider-answers = O { $name } está ligado e a responder.
provider-whose = As credenciais abrem a conta de { $owner }.
provider-unconnected = O programa de faturação ainda não está ligado.
provider-tax-number = Imposto n.º { $id } da lista
authorise-title = Autorizar o acesso
authorise-about = O programa pode exigir que uma pessoa conceda o acesso. Abra a página dele, aprove e copie o endereço completo em que o navegador fica. As credenciais novas só são guardadas quando isso funcionar.
authorise-open = Abrir o { $name } num novo separador
field-authorisation = Esse endereço, ou o código
authorise-submit = Autorizar
answer-stripe = Conta Stripe
answer-provider = Programa de faturação
answer-email = E-mail ao cliente
activation-ready = As credenciais, as séries e as regras de IVA guardadas foram verificadas agora.
activation-faults = Isto impediria a emissão de vendas
activation-unchecked = A Stripe ou o programa de faturação não respondeu a tempo, pelo que nada foi verificado.
activation-active = A empresa está ativa
activation-next = O que acontece a seguir
activation-lookalikes = Uma venda de um dia anterior fica antes nos pendentes, se o programa de faturação tiver um documento parecido com ela.
activation-reading = Os pagamentos da Stripe desde a data de início ainda estão a ser lidos, pelo que pode haver mais.
activation-final = Os documentos são finalizados sem confirmação, e não podem ser eliminados.
activation-drafts = Os documentos ficam em rascunho até uma pessoa os finalizar no programa de faturação.
activation-test-drafts = Em modo de teste os documentos ficam em rascunho, porque a conta de faturação não é de testes.
activation-only-us = Confirme que nenhuma pessoa ou plug-in faturou, nem vai faturar, os pagamentos a partir de { $day }.
field-activate-anyway = Ativar mesmo assim; as vendas afetadas ficam à espera
activation-submit-final = Ativar e começar a emitir
activation-submit-drafts = Ativar e criar rascunhos
lists-unread = Não foi possível ler os impostos e as séries do programa de faturação
lists-see-connection = Ver a ligação
lists-refresh = Ler de novo
release-title = { $count ->
    [one] 1 venda em revisão já pode seguir
   *[other] { $count } vendas em revisão já podem seguir
    }
release-final = Depois de libertadas, são emitidas como documentos finais com estas definições.
release-drafts = Depois de libertadas, passam a rascunhos com estas definições.
release-submit = { $count ->
    [one] Pré-visualizar 1 venda
   *[other] Pré-visualizar { $count } vendas
    }
changes-title = Histórico de alterações
changes-removed = Antes:
series-about = Cada documento entra na série do seu ano.
series-uncovered = Não há série escolhida para { $year }. As vendas desse ano ficam à espera até haver uma.
series-chosen = Em uso
series-choose = Escolher uma série
series-submit = Usar esta série
field-series-year = Ano
field-series = Série
field-series-hint = De preferência, uma em que só o Faturista emita, para as datas ficarem por ordem.
series-any-year = Qualquer ano sem série própria
series-ready = Pronta
series-lacks = Por comunicar para { $kinds }
series-none-usable = Nenhuma série está comunicada à AT para { $kind }. Crie e comunique uma no programa de faturação, e leia a lista de novo.
series-listed = Comunicadas à AT
series-listed-about = As séries são criadas, e comunicadas à AT para cada tipo de documento, no programa de faturação.
series-kind-FT = Fatura
series-kind-FR = Fatura-recibo
series-kind-RC = Recibo
series-kind-NC = Nota de crédito
taxes-about = Uma venda só é emitida com uma regra guardada por alguém. O Faturista nunca adivinha.
rules-title = Regras
rules-count = { $count ->
    [0] Sem regras
    [one] 1 regra
   *[other] { $count } regras
    }
rules-missing-count = { $count ->
    [one] Falta 1 regra de IVA.
   *[other] Faltam { $count } regras de IVA.
    }
rules-none = Ainda não há regras.
rules-none-rehearse = Um ensaio mostra as que são precisas.
rule-title = Regra de IVA
rule-add = Adicionar regra
rule-about = Aplica-se ao que for emitido daqui em diante. Os documentos já emitidos não mudam.
rule-condition = Na Stripe
rule-outcome = No documento
rule-submit = Guardar a regra
rule-remove = Remover a regra
rule-stale = Já não existe, ou mudou de taxa
rule-by-rate = Para IVA cobrado pela Stripe
rule-by-rate-about = A taxa, o país e a região têm de ser exatamente os da Stripe. Deixe em branco o que lá estiver em branco.
rule-by-reason = Para vendas sem IVA
rule-by-reason-about = Pelo motivo que a Stripe indica. Uma regra de um produto ou de um país prevalece sobre a geral.
rule-by-id = Para uma taxa específica da Stripe
rule-by-id-about = Para duas taxas iguais na Stripe e diferentes no documento. Prevalece sobre as outras regras.
field-rule-rate = Taxa (%)
field-rule-country = País (como PT)
field-rule-state = Região (como Madeira)
field-rule-reason = Motivo da Stripe
field-rule-place = Só neste país (opcional)
field-rule-place-hint = Duas letras, como ES.
field-rule-product = Só para este produto (opcional)
field-rule-rate-id = Identificador da taxa
field-rule-rate-id-hint = Começa por txr_.
condition-no-country = sem país
condition-rate-id = A taxa da Stripe que termina em { $id }
condition-product = produto { $id }
untaxed-reverse_charge = Autoliquidação
untaxed-not_collecting = Sem cobrança nesse local
untaxed-product_exempt = Produto isento
untaxed-zero_rated = Taxa zero
untaxed-not_subject_to_tax = Não sujeito
untaxed-customer_exempt = Cliente isento
untaxed-not_available = 0% sem motivo indicado
untaxed-not_calculated = A Stripe não calculou o imposto
untaxed-tip = Gratificação
suggestion-tip = Para a AT, uma gratificação dada livremente ao pessoal não está sujeita a IVA, o que corresponde a M99. Um documento só tem um código, pelo que um vendedor isento precisa do seu.
suggestion-reverse_charge = Normalmente M40 para serviços, ou M16 para bens expedidos para a UE. Ambos exigem o número de IVA do cliente.
suggestion-not_collecting = Depende: M10 (vendedor no art. 53.º), M44 (serviço digital a consumidor fora da UE), M40 (empresa fora da UE), M05 (bens exportados) ou M45. Se faltar um registo na Stripe, o IVA é devido: não guarde nenhuma regra.
suggestion-product_exempt = Normalmente M07 para uma atividade do art. 9.º, ou M05 ou M16 para bens. Pode variar com o produto.
suggestion-zero_rated = { suggestion-product_exempt }
suggestion-not_subject_to_tax = Normalmente M44 ou M99, e por vezes M01.
suggestion-customer_exempt = Não há um código geral; os organismos diplomáticos levam M05.
suggestion-other = Não há um código habitual para este caso. Veja as vendas antes de guardar uma regra.
gaps-title = Regras em falta
gaps-about = As vendas como estas ficam em revisão até terem regra. Atenção à região de cada imposto. O que deixar por escolher não é guardado.
gaps-submit = Guardar as regras
gap-anywhere = O mesmo para qualquer país
gap-no-tax = O programa de faturação não tem nenhum imposto com esta taxa para este país ou região. Crie-o lá primeiro.
seen-title = Visto na Stripe
seen-rehearsed = No ensaio
seen-unmapped = Sem regra
seen-own-rule = Criar uma regra só para esta taxa da Stripe
exemptions-title = Isenções
field-default-exemption = Isenção por omissão
field-default-exemption-hint = Só para vendas sem dados de IVA na Stripe, e só se a empresa for isenta: normalmente M10 (art. 53.º) ou M07 (art. 9.º). Não abrange empresas estrangeiras.
default-exemption-none = Nenhuma: ficam em revisão
default-exemption-is = isenção por omissão { $code }
default-exemption-submit = Guardar a isenção
field-exempt-tax = Imposto das linhas isentas
field-exempt-tax-hint = O programa de faturação tem vários impostos de 0%.
exempt-tax-automatic = Automático: { $name }
exempt-tax-submit = Guardar o imposto
standing-title = Instruções permanentes
standing-about = O IVA que o preço inclui, nas vendas sem dados de IVA na Stripe. Cada uma abrange só os clientes e os dias que indica.
standing-none = Não há nenhuma.
standing-all = Sem dados de IVA, qualquer produto
standing-product = Sem dados de IVA, produto { $id }
standing-by = Decidido por { $who }
standing-add = Adicionar instrução
field-standing-tax = IVA incluído no preço
standing-submit = Guardar a instrução
rehearsal-about = Os pagamentos reais da empresa, com as definições de hoje. Nada é emitido, nem gravado no programa de faturação.
rehearsal-intro = Cada pagamento é tratado como se fosse de hoje. Fica a saber o que seria emitido, o que ficaria em revisão e porquê, e as regras de IVA que faltam, prontas a preencher.
field-rehearsal-days = Pagamentos a ensaiar
rehearsal-period = Os últimos { $days } dias
rehearsal-start = Iniciar o ensaio
rehearsal-new = Novo ensaio
rehearsal-again = Repetir o ensaio
rehearsal-not-yet = Ainda é cedo para ensaiar
rehearsal-never = Ainda não foi feito nenhum ensaio
rehearsal-running = A ensaiar os últimos { $days } dias
rehearsal-listing = A listar os pagamentos na Stripe…
rehearsal-so-far = { $percent }% concluído. Vendas até agora: { $count }.
rehearsal-retrying = O último pedido falhou. Volta a ser tentado daqui a pouco.
rehearsal-leave = Esta página atualiza-se sozinha. Pode sair e voltar mais tarde.
rehearsal-stop = Parar e ver os resultados até agora
rehearsal-unfinished = O ensaio não chegou ao fim, pelo que os resultados são parciais
rehearsal-stopped = Foi interrompido por uma pessoa.
rehearsal-stale = As definições mudaram depois deste ensaio.
rehearsal-sales = Vendas em { $days } dias
rehearsal-issued = Seriam emitidas
rehearsal-stopped-sales = Ficariam em revisão
rehearsal-skipped = Dispensadas
rehearsal-by = Iniciado em { $time } por { $who }.
rehearsal-empty = A Stripe não tem pagamentos neste período. Experimente um mais longo, ou confirme que a conta e o modo são os certos.
rehearsal-nif-field = O campo «{ $name }» tinha um NIF válido em { $count } vendas, e não é lido. Se for o do cliente, acrescente o nome aqui:
rehearsal-unreadable = { $count ->
    [one] Não foi possível ler 1 pagamento como venda.
   *[other] Não foi possível ler { $count } pagamentos como vendas.
    }
rehearsal-stops = O que ficaria em revisão, e porquê
rehearsal-cure = Alterar as definições
rehearsal-would-issue = O que seria emitido
rehearsal-none-issued = Nada, com as definições deste ensaio.
rehearsal-rate = Taxa ou isenção
rehearsal-total = Total com IVA
cases-title = Casos encontrados
cases-about = Um caso que não apareceu não foi ensaiado. Confira o seu primeiro documento.
case-one_off = Pagamento avulso
case-subscription = Subscrição
case-no_tax_id = Sem NIF
case-zero_rate = Taxa zero, ou sem IVA
case-several_rates = Várias taxas
case-refund = Reembolso
case-seen = { $count ->
    [one] 1 vez
   *[other] { $count } vezes
    }
case-unseen = Não apareceu
stripe-disconnect = Desligar a Stripe
stripe-disconnect-about = O Faturista esquece a chave e os segredos do webhook, e deixa de ler esta conta. As vendas ficam, e só a mesma conta lhes pode voltar a ser ligada. Peça ao cliente que revogue também o acesso na Stripe.
stripe-disconnect-submit = Esquecer as credenciais
done-stripe_disconnected = A Stripe foi desligada.
audit-stripe_disconnected = Desligou a Stripe
rehearsal-mended = Já tem regra
start-later-title = Uma data de início posterior
start-later-change = A data de início passa de { $before } para { $after }.
start-later-stops = Esse dia ainda não chegou. Até lá nenhum pagamento é faturado, e esses pagamentos também não o serão depois.
start-later-save = Guardar e não faturar até lá
start-later = { $count ->
    [one] Esta venda foi paga antes da nova data de início e ainda não tem fatura. O Faturista não a vai emitir.
   *[other] Estas { $count } vendas foram pagas antes da nova data de início e ainda não têm fatura. O Faturista não as vai emitir.
    }
start-later-submit = { $count ->
    [one] Guardar e não faturar esta venda
   *[other] Guardar e não faturar estas { $count } vendas
    }
