count-sales = { $count ->
    [one] 1 venda
   *[other] { $count } vendas
    }
count-refunds = { $count ->
    [one] 1 reembolso
   *[other] { $count } reembolsos
    }
count-cases = { $count ->
    [one] 1 caso
   *[other] { $count } casos
    }
done-nothing = A sua alteração não foi aplicada: isto já tinha sido tratado, ou mudou entretanto. Veja como está agora e repita se for preciso.
done-explained = { $count ->
    [one] A justificação ficou registada.
   *[other] A justificação ficou registada em { $count } casos.
    }
preview-issue-FR = { $count ->
    [one] Emitir fatura-recibo
   *[other] Emitir { $count } faturas-recibo
    }
preview-issue-FT = { $count ->
    [one] Emitir fatura
   *[other] Emitir { $count } faturas
    }
preview-issue-NC = { $count ->
    [one] Emitir nota de crédito
   *[other] Emitir { $count } notas de crédito
    }
preview-draft = { $count ->
    [one] Criar rascunho
   *[other] Criar { $count } rascunhos
    }
refund-status = { $status ->
    [voided] anulada na Stripe
    [succeeded] efetuado
    [failed] falhou
    [released] só libertou um valor cativo
    [canceled] cancelado
   *[other] pendente
    }
queue-about = O que precisa de uma pessoa, em todas as empresas, por prazo legal.
queue-reviewer = Responsável
all-reviewers = Todos
all-states = Todos os estados
queue-stopped = Empresa parada
queue-since = desde { $day }
queue-server = Este servidor
queue-see = Ver
queue-empty = Nada pendente
queue-empty-help = Nenhuma venda, reembolso ou empresa aguarda uma pessoa.
queue-empty-filtered = Nada aguarda uma pessoa com este filtro.
queue-no-companies = Ainda não há empresas
queue-no-companies-help = Ligue a conta Stripe e o programa de faturação de um cliente, faça um ensaio com os pagamentos reais e só depois ative a emissão.
queue-add-company = Adicionar a primeira empresa
figure-to-invoice = Vendas por faturar
figure-past-deadline = Fora de prazo
figure-credits = Notas de crédito
figure-others = Outros assuntos
deadline-today = Emitir hoje
deadline-running = Em atraso · limite { $day }
deadline-past = Passou o 5.º dia útil
deadline-other-month = Passa para outro mês
documents-none = Não foi emitido nenhum documento.
documents-maybe = A página de cada venda mostra o que foi emitido.
documents-some = Não será emitido outro até decidir.
group-has-invoice = Já tem fatura
group-tick = Selecionar
group-deadline = Prazo
group-other-reasons = Tem também outros motivos
group-open-sale = Abrir a venda
finding-explain = Justificar
finding-note = O que verificou ou fez
finding-note-hint = Sai dos pendentes, e a sua nota fica registada.
finding-explain-submit = Registar justificação
finding-explained = Justificado por { $person }: { $note }
fix-preview = Pré-visualizar
fix-no-lists = O programa de faturação não responde, pelo que não é possível listar as taxas e as séries. Tente novamente dentro de alguns minutos.
fix-covered-title = As definições já cobrem este caso
fix-covered-about = O que faltava foi entretanto guardado. Tente novamente para ver os documentos e emiti-los.
fix-rule-title = Guardar a regra em falta
fix-rule-tax = Taxa do programa de faturação
fix-rule-tax-hint = Só aparecem taxas com esta percentagem; atenção à região. Se faltar a correta, crie-a primeiro lá.
fix-rule-exemption = Motivo de isenção
fix-any-country = Para este motivo em qualquer país
fix-mapping-title = Corrigir a regra
fix-stated-title = Indicar o que o preço inclui
fix-stated = IVA incluído no preço, ou isenção
fix-keep = Aplicar a
fix-keep-once = Só estas vendas
fix-keep-product = Este produto, daqui em diante
fix-keep-company = Todas as vendas da empresa sem dados de IVA, daqui em diante
fix-series-title = Escolher a série de { $year }
fix-series = Série
fix-series-hint = Só aparecem as comunicadas à AT. Uma nova cria-se no programa de faturação.
fix-description-title = Definir a descrição por omissão
fix-description = Descrição
fix-description-hint = Usada sempre que a Stripe não tenha nenhuma. Diga o que é vendido: «serviços prestados» não chega.
fix-terms-title = Escolher quando faturar
fix-amount-title = Escolher o valor
fix-amount = Emitir
fix-amount-total = Pelo total da venda
fix-amount-paid = Pelo valor pago na Stripe
fix-as-policy = Fazer sempre assim quando for usado saldo do cliente
fix-exchange-title = Indicar o câmbio
fix-exchange = Câmbio
fix-exchange-label = { $currency } por um euro
fix-buyer-title = Corrigir o cliente
fix-buyers-differ = Estas vendas são de clientes diferentes. Abra cada uma para a corrigir.
fix-tax-id = NIF ou número de IVA
fix-name = Nome
fix-country = País (PT, ES…)
fix-for-customer = Também nas próximas vendas deste cliente
fix-final-consumer = Emitir a consumidor final
fix-connect-title = A empresa é sempre a vendedora
fix-connect-about = As vendas que indicam outra conta passam a ser emitidas pelo total. Só se a empresa vender em nome próprio, e essas contas não faturarem ao cliente.
fix-anyway-title = Emitir aqui
fix-anyway-about = Só se confirmou que não existe documento e que mais nada o vai emitir.
fix-anyway = Confirmei: pré-visualizar
fix-take-title = Passar o pagamento para aqui
fix-take-about = A outra venda fica dispensada. Só é possível enquanto não tiver documento válido.
fix-confirm-title = Enviar de novo
fix-confirm-about = Só depois de ver no programa de faturação e não encontrar nada.
fix-confirm = Verifiquei: não está lá nada
fix-others = Outras opções
fix-retry = Tentar novamente
fix-redraft = Refazer o rascunho
fix-include = Reverter a exclusão
fix-skip-step = Dispensar o recibo ou e-mail
fix-one-by-one = Para editar linhas ou associar um documento feito à mão, abra a venda.
fix-exclude-title = Excluir da faturação
fix-exclude-note = Motivo
fix-exclude-note-hint = Fica registado, e a exclusão pode ser revertida.
fix-exclude = Excluir
preview-title = Conferir antes de emitir
preview-not-an-invoice = Pré-visualização. Este documento não serve de fatura.
preview-first = São mostrados os { $count } primeiros.
preview-series = série { $series }
preview-name-altered = Outro cliente no programa de faturação tem este nome, e o programa não admite dois iguais. Para imprimir só o nome, mude primeiro o nome desse cliente.
preview-name-unknown = O programa de faturação não respondeu. Se lá houver outro cliente com este nome, é impresso um código curto a seguir ao nome.
preview-stays = Continuaria por emitir
preview-save = Guardar
preview-send-again = Enviar de novo
preview-paused = A empresa está em pausa: nada é emitido até estar ativa.
preview-saves-rule = A regra fica guardada e serve também para as próximas vendas.
preview-saves-series = A série fica guardada para esse ano.
preview-saves-default = A escolha fica guardada nas definições da empresa e serve também para as próximas vendas.
refund-title = Reembolso
voiding-title = Fatura anulada
voiding-about-none = Não há nada a creditar: a venda não tem fatura válida, ou tudo o que havia a pagar foi pago.
refund-proposal = Nota de crédito proposta para { $number }
refund-proposal-about = Mesmo cliente, taxas e isenção da fatura. Pode alterar a repartição, mantendo o total.
refund-left = Por creditar
refund-part = A creditar (€)
refund-reason = Motivo
refund-reason-hint = Fica impresso na nota de crédito.
refund-approve-ticked = Aprovar os selecionados
refund-dismiss = Dispensar a nota de crédito
refund-dismiss-note = Porque não é precisa
refund-reopen = Voltar a propor
refund-link = Associar uma feita à mão
refund-link-number = Número
refund-link-number-hint = Por exemplo, NC WEB/3. Separe várias com vírgulas.
refund-if-different = Se o total não for o do reembolso
refund-if-different-refuse = Não associar
refund-if-different-propose_rest = Associar como parte e propor uma nota de crédito para o resto
refund-if-different-accept = Associar e dar o reembolso como creditado
refund-unlink-title = Associado à nota de crédito errada?
refund-unlink-about = A nota de crédito continua no programa de faturação. O reembolso volta a aguardar aprovação.
refund-has-note = Creditado pela { $number }, de { $day }.
refund-about-none = A nota de crédito é proposta quando o reembolso estiver concluído e a venda tiver fatura emitida.
refund-about-approved = A nota de crédito foi aprovada e está a caminho. Se a empresa trabalha com rascunhos, finalize-a no programa de faturação.
refund-about-dismissed = Foi decidido que não é precisa nota de crédito. O motivo está no histórico da venda.
refund-about-issued = A nota de crédito foi emitida.
refund-about-proposed = As linhas da fatura não estão disponíveis aqui. Faça a nota de crédito no programa de faturação e associe-a.
refund-about-review = Faça a nota de crédito no programa de faturação e associe-a, ou dispense-a.
credit-none = Sem nota de crédito
credit-proposed = Por aprovar
credit-approved = Aprovada
credit-issued = Creditado
credit-dismissed = Dispensada
credit-review = Parada
state-pending = Por emitir
state-draft = Rascunho
state-issued = Emitida
state-review = Em revisão
state-skipped = Dispensada
kind-FT = Fatura
kind-FR = Fatura-recibo
kind-RC = Recibo
kind-NC = Nota de crédito
document-final = Emitido
document-cancelled = Anulado
document-replaced = Substituído
document-by-hand = feito à mão
document-rounding = arredondamento { $amount }
column-paid-on = Pago em
column-currency = Moeda
column-refunded = Reembolsado
column-documents = Documentos
column-document-date = Data do documento
column-reasons = Motivos
column-event = Evento
sales-export = Exportar CSV
sales-from = De
sales-to = Até
sales-empty = Sem vendas
sales-empty-help = Nenhuma corresponde a estes filtros. Os pagamentos aparecem aqui segundos depois de a Stripe os comunicar.
search-title = Pesquisa
search-empty = Nada encontrado
search-empty-help = Use palavras inteiras de um nome, ou um número de documento (FR WEB/12), NIF, e-mail, identificador ou número de fatura da Stripe completo.
search-cut = São mostradas apenas as { $count } mais recentes.
sale-paid-at = Paga em { $time }
sale-in-stripe = Abrir na Stripe
sale-pending = Está a caminho do programa de faturação.
sale-refresh = Atualizar
sale-draft = O rascunho está no programa de faturação, e só é fatura quando alguém o finalizar lá.
sale-request-pending = { $request ->
    [link] Será associada a { $documents } quando o programa de faturação confirmar a eliminação do rascunho.
    [exclude] Será excluída quando o programa de faturação confirmar a eliminação do rascunho. Até lá, não a fature à mão.
   *[retry] Será preparada de novo quando o programa de faturação confirmar a eliminação do rascunho.
    }
sale-stripe-lines = Na Stripe
sale-document-lines = No documento
sale-stripe-down = A Stripe não respondeu, e estes dados não são guardados aqui. Recarregue a página daqui a pouco.
sale-lines-lost = As linhas não estão disponíveis aqui. Constam do PDF.
sale-no-tax-data = sem dados
sale-buyer = Cliente
sale-buyer-live = Lido agora da Stripe; não é guardado aqui.
sale-tax-id = NIF
sale-corrected = Corrigido para
sale-final-consumer = Consumidor final
sale-address = Morada
sale-payment = Pagamento
sale-received = Recebido
sale-exchange = Câmbio
sale-ecb = BCE, { $day }
sale-subscription = Subscrição
sale-decided-by = { $person } tomou decisões sobre esta venda.
sale-customer-correction = Há uma correção guardada para as próximas vendas deste cliente.
sale-undo = Retirar
sale-reversals = Reembolsos e contestações
sale-history = Histórico
sale-reply = Resposta recebida
source-invoice = fatura Stripe
source-checkout = Checkout
source-payment_intent = pagamento avulso
origin-invoice = da fatura Stripe
origin-checkout = do Checkout
origin-custom_field = de um campo personalizado
origin-metadata = dos metadados
origin-charge = da cobrança
origin-calculation = do cálculo do Stripe Tax
origin-customer = da ficha do cliente
origin-event = do aviso da Stripe
origin-accountant = indicado aqui
method-credit_card = cartão de crédito
method-debit_card = cartão de débito
method-multibanco = Multibanco
method-mb_way = MB WAY
method-direct_debit = débito direto
method-transfer = transferência
method-other = outro meio
basis-rule = Regra: { $rule }
basis-default = Isenção por omissão da empresa
basis-stated = Indicado por { $person }
basis-standing = Instrução permanente de { $person }
basis-document = Como no programa de faturação
lines-title = Editar as linhas
lines-about = Os valores incluem IVA e têm de somar { $total }. Uma linha sem valor é ignorada.
lines-negative = Deduza estes créditos às outras linhas
lines-gross = Com IVA
link-title = Associar documento feito à mão
link-about = O Faturista lê-o no programa de faturação, compara-o com a venda e deixa de emitir para esta venda.
link-numbers = Número do documento
link-numbers-hint = Por exemplo, FR WEB/12. Separe vários com vírgulas.
link-read = Ler e comparar
link-agrees = O total confere com a venda.
link-differs = O total não é o da venda.
link-accept = Associar mesmo que o total seja diferente
link-submit = Associar
replace-title = Substituir o documento
replace-about = Para corrigir o NIF, o nome ou a retenção, ou para os indicar mais tarde. Um documento emitido não pode ser alterado: fica sem efeito e emite-se outro. O pagamento fica ligado aos dois.
replace-step-void = 1. Dar o original sem efeito
replace-step-issue = 2. Emitir o novo
replace-how = No programa de faturação, anule-o (primeiro o recibo, se existir) ou credite-o na totalidade. Para um NIF errado, a orientação da AT é anular; se esse mês já foi comunicado, o SAF-T é reenviado. O Faturista nunca anula nada.
replace-check = Já o fiz: verificar de novo
replace-stands = Ainda válido
replace-credited = Creditado na totalidade
replace-part-credited = { $amount } creditados
replace-blank = O que deixar em branco fica como foi corrigido da última vez ou, se não o foi, como está na Stripe.
replace-later = Disponível quando o programa de faturação mostrar o original anulado ou creditado na totalidade.
events-about = O que a Stripe comunicou. Reprocessar volta a ler a Stripe e nunca emite em duplicado.
events-empty = Sem eventos
events-empty-help = Aparecem quando o webhook da Stripe de uma empresa apontar para aqui.
events-replay = Reprocessar
events-swept = encontrado na verificação
event-processing = Em curso
event-processed = Processado
event-ignored = Ignorado
event-failed = Falhou
done-linked = O documento foi associado.
done-nothing_left = Esse assunto já não está nos pendentes.
done-trying_again = Está a ser tentado de novo.
audit-default_saved = Guardou uma escolha para as próximas vendas
refusal-nothing_ticked = Selecione pelo menos uma linha.
refusal-buyers_differ = Estas vendas são de clientes diferentes. Corrija cada uma na sua página.
refusal-correction_missing = Indique o NIF, o nome ou o país.
refusal-description_missing = Escreva o que é vendido.
sale-no-standing-invoice = Não há nenhuma fatura em vigor.
sale-unpaid = Ainda por pagar
sale-part-paid = Paga em parte
sale-voided = Anulada na Stripe
sale-written-off = Incobrável
sale-receipts-by-hand = Esta fatura foi feita à mão, pelo que o Faturista não emite recibos dos seus pagamentos. Faça-os no programa de faturação.
sale-tax-point = Data de exigibilidade
sale-unlink-title = Associada ao documento errado?
sale-unlink-about = O documento continua no programa de faturação. A venda volta para revisão e nada é emitido sem a sua confirmação.
sale-unlink = Desfazer a associação
documents-issued = A fatura já está emitida.
done-unlinked = A associação foi desfeita.
refund-by-hand-title = Este reembolso pode já estar creditado
refund-by-hand = A nota { $number }, de { $total }, foi feita à mão para esta venda e não pertence a nenhum reembolso.
refund-by-hand-advice = Se for deste reembolso, associe-a. Aprovar creditaria o cliente duas vezes.
refund-unrelated = Notas de crédito feitas à mão
refund-unrelated-note = { $number } não é deste reembolso
refund-shortfall = Só restam { $left } por creditar, pelo que { $shortfall } deste reembolso ficariam sem nota de crédito.
refund-accept-shortfall = Creditar apenas o que resta
preview-refunds-left-out = { $count ->
    [one] Um reembolso fica de fora. Abra-o para decidir.
   *[other] { $count } reembolsos ficam de fora. Abra cada um para decidir.
    }
