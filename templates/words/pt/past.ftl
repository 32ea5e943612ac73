# The audit of a company's past, and the guard on late issuing.

tab-past = Histórico
step-past = Auditar o passado
step-past-about = Compara até 24 meses de pagamentos da Stripe com os documentos que existem. Não emite nada.
step-past-summary = Nunca faturados: { $missing }. Faturados em duplicado: { $twice }.
past-intro = Encontre os pagamentos que nunca foram faturados, que o foram duas vezes ou que diferem do documento. Nada é escrito no programa de faturação.
past-never = O passado da empresa ainda não foi auditado.
past-new = Auditar de novo
past-replaces = O novo resultado substitui este. O que foi associado ou emitido mantém-se.
past-from = Pagamentos desde
past-to = Até
past-compare-with = Comparar com
past-source-provider = Todas as séries do programa de faturação
past-source-files = Ficheiros SAF-T, de qualquer programa de faturação
past-files = Ficheiros SAF-T
past-files-hint = Só para comparar com ficheiros. Escolha-os todos de uma vez, em XML ou ZIP. Têm de cobrir todo o período; junte também os meses seguintes, por causa das faturas tardias e das notas de crédito.
past-start = Iniciar a auditoria
past-stop = Parar
past-resume = Continuar
past-period = Pagamentos de { $from } a { $to }
past-listing = A listar documentos e pagamentos. Documentos até agora: { $count }.
past-reading-payments = A ler os pagamentos na Stripe: { $percent }%. Documentos a comparar: { $count }.
past-matching = A comparar pagamentos com documentos.
past-leave = Pode sair desta página. A auditoria continua, mesmo que o servidor reinicie.
past-unfinished = A auditoria não terminou. O que já foi lido fica guardado.
past-stopped = A última auditoria foi parada antes de ter resultado.
past-by = Iniciada em { $time } por { $who }.
past-workbook = Descarregar o Excel
past-summary = Resumo
past-vat-sign = O IVA em causa é positivo quando se faturou a menos, e negativo quando se faturou a mais.
past-vat-unknown = Sem dados de IVA
past-unreadable = { $count ->
    [one] Não foi possível ler 1 pagamento na Stripe, que não consta de nenhuma lista: { $examples }.
   *[other] Não foi possível ler { $count } pagamentos na Stripe, que não constam de nenhuma lista. Por exemplo: { $examples }.
    }
past-without-vat-data = { $count ->
    [one] A Stripe não tem dados de IVA de 1 pagamento nunca faturado. O IVA em causa não o inclui.
   *[other] A Stripe não tem dados de IVA de { $count } pagamentos nunca faturados. O IVA em causa não os inclui.
    }
past-files-until = Os ficheiros SAF-T vão até { $day }. Uma fatura ou nota de crédito emitida depois só é vista se o Faturista a tiver registada.
past-column-result = Resultado
past-column-count = Número
past-column-vat = IVA em causa
past-column-payment = Pagamento
past-column-invoiced = Faturado
past-column-uncredited = Reembolsado sem crédito
past-column-why = Porquê
past-topic-missing = Nunca faturados
past-topic-duplicated = Faturados em duplicado
past-topic-differs = Total ou IVA diferente
past-topic-uncredited = Reembolsos sem nota de crédito
past-topic-without_payment = Documentos sem pagamento
past-topic-probable = Prováveis
past-topic-matched = Conferidos
past-about-missing = Não foi encontrado documento válido para estes pagamentos.
past-about-duplicated = Mais de uma fatura válida para o mesmo pagamento.
past-about-differs = O documento é do pagamento, mas o total ou o IVA não é o da Stripe.
past-about-uncredited = O dinheiro foi devolvido e a fatura não tem a nota de crédito. Estes pagamentos constam também de outra lista.
past-about-without_payment = Faturas que nenhum pagamento da Stripe explica. Podem ter sido pagas por outro meio.
past-about-probable = Há um documento parecido com o pagamento, que uma pessoa tem de confirmar.
past-about-matched = O documento é seguramente do pagamento, com o mesmo total e IVA.
past-advice-missing = Associe primeiro os pagamentos conferidos e os prováveis. Depois escolha quais destes emitir.
past-advice-duplicated = Credite ou anule a fatura a mais no programa de faturação, e audite de novo.
past-advice-differs = Corrija-o no programa de faturação e audite de novo, ou associe-o tal como está.
past-advice-uncredited = Depois de associada a fatura, a nota de crédito é proposta para aprovação.
past-advice-without_payment = Confira-as com o banco e com a caixa.
past-advice-probable = Associe os que reconhecer.
past-advice-matched = Associar permite creditar reembolsos antigos, e conta estas vendas para os limites do IVA.
past-clue-quoted = O documento refere o pagamento.
past-clue-shared_document = O documento refere este pagamento e outros, pelo que não pode ser associado a um só.
past-clue-same_tax_id = Mesmo NIF e valor.
past-clue-same_name = Mesmo nome e valor.
past-clue-similar_name = Mesmo valor e nome parecido.
past-clue-same_buyer = Mesmo cliente.
past-clue-amount_only = Mesmo valor, sem cliente para comparar.
past-clue-other_name = Mesmo valor, com outro nome.
past-clue-other_total = O total é diferente.
past-clue-other_vat = O IVA é diferente.
past-clue-other_tax_id = O NIF é diferente.
past-clue-far_apart = As datas estão afastadas.
past-clue-rivals = Também serviria para outro pagamento.
past-clue-names_another_payment = O documento refere um pagamento que não é este.
past-clue-second_document = Tem mais de uma fatura.
past-clue-split = Os documentos somam o valor pago.
past-clue-credit_unsure = Uma nota de crédito que não indica a fatura pode ser desta.
past-clue-maybe_replaced = Está creditada na totalidade, e pode ter sido feita outra fatura no lugar dela.
past-clue-cancelled = A fatura foi anulada.
past-clue-credited = A fatura foi totalmente creditada, e o dinheiro não foi todo reembolsado.
past-clue-contested = Há menos documentos do que pagamentos iguais, pelo que o que ficou por faturar pode ser outro deles.
past-nothing-alike = Nenhum documento se parece com ele.
past-simplified = Uma fatura simplificada não pode ser associada.
past-refunded = Reembolsado sem nota de crédito: { $amount }.
past-needs-provider = Para associar e emitir é preciso ligar o programa de faturação.
past-link-ticked = Associar os assinalados
past-link-whole = Associar toda a lista
past-issue-ticked = Pré-visualizar os assinalados
past-issue-whole = Pré-visualizar toda a lista
past-link-title = Conferir antes de associar
past-will-link = { $count ->
    [one] 1 pagamento, de { $total }, vai ser associado ao seu documento.
   *[other] { $count } pagamentos, num total de { $total }, vão ser associados aos seus documentos.
    }
past-link-about = Cada documento é lido de novo antes, e nada é escrito no programa de faturação. Uma associação desfaz-se na página da venda. As vendas associadas contam para os limites do IVA: retire-as do restante volume de negócios indicado no enquadramento.
past-issue-about = Um documento emitido não pode ser apagado. O IVA pertence ao período do pagamento, cuja declaração pode ter de ser substituída. Uma venda com dúvidas, ou com um documento parecido, fica à espera de uma pessoa.
past-warn-probable = { $count ->
    [one] 1 par é apenas provável.
   *[other] { $count } pares são apenas prováveis.
    }
past-warn-differs = { $count ->
    [one] 1 documento tem total ou IVA diferente do pagamento, e é associado tal como está.
   *[other] { $count } documentos têm total ou IVA diferente do pagamento, e são associados tal como estão.
    }
past-warn-contested = { $count ->
    [one] Em 1 venda, não é certo a qual de vários pagamentos iguais falta o documento.
   *[other] Em { $count } vendas, não é certo a qual de vários pagamentos iguais falta o documento.
    }
past-warn-refunded = { $count ->
    [one] 1 venda foi reembolsada. É emitida pelo total, e a nota de crédito é proposta a seguir.
   *[other] { $count } vendas foram reembolsadas. São emitidas pelo total, e as notas de crédito são propostas a seguir.
    }
past-warn-uncredited = { $count ->
    [one] 1 pagamento tem um reembolso sem nota de crédito, que será proposta para aprovação.
   *[other] { $count } pagamentos têm reembolsos sem nota de crédito, que serão propostas para aprovação.
    }
past-link-submit = { $count ->
    [one] Associar 1 pagamento
   *[other] Associar { $count } pagamentos
    }
past-issue-submit = { $count ->
    [one] Enviar 1 venda para emissão
   *[other] Enviar { $count } vendas para emissão
    }
done-past_links = { $count ->
    [one] Foi pedida 1 associação.
   *[other] Foram pedidas { $count } associações.
    }
done-past_issues = { $count ->
    [one] 1 venda foi enviada para emissão.
   *[other] { $count } vendas foram enviadas para emissão.
    }
past-requested = Pedido
past-requests = { $count ->
    [one] Falta associar ou enviar para emissão 1 pagamento.
   *[other] Falta associar ou enviar para emissão { $count } pagamentos.
    }
past-obstacles = { $count ->
    [one] Não foi possível cumprir 1 pedido. A sua linha na lista diz porquê.
   *[other] Não foi possível cumprir { $count } pedidos. As suas linhas nas listas dizem porquê.
    }
past-obstacle-document_not_found = Não associado: o programa de faturação não tem este documento.
past-obstacle-document_changed = Não associado: o documento foi anulado, ou não está como a auditoria o viu. Audite de novo.
past-obstacle-document_taken = Não associado: o documento já pertence a uma venda.
past-obstacle-link_undone = Não associado: alguém desfez esta associação. Se afinal estava certa, associe na página da venda.
past-obstacle-sale_settled = Não foi feito: a venda já tinha sido tratada. Veja a página dela.
past-obstacle-not_readable = Não foi feito: não foi possível ler o pagamento ou o documento. Tente de novo.
audit-history_started = Iniciou uma auditoria do passado
audit-history_stopped = Parou uma auditoria do passado, ou os seus pedidos
refusal-past_period_empty = O primeiro dia não pode ser posterior ao último, nem estar no futuro.
refusal-past_period_too_long = Uma auditoria abrange no máximo { $limit } meses. Escolha um primeiro dia mais recente.
refusal-past_without_stripe = Ligue primeiro a conta Stripe da empresa.
refusal-past_without_provider = A empresa não tem programa de faturação ligado. Ligue um, ou audite com ficheiros SAF-T.
refusal-past_busy = Outra auditoria da empresa, ou o que nela foi pedido, ainda está em curso. Espere que termine, ou pare-a.
refusal-past_too_many_documents = Os ficheiros têm mais de { $limit } documentos. Audite um período mais curto, com menos ficheiros.
refusal-past_day_uncovered = Nenhum ficheiro cobre o dia { $day }. Junte o SAF-T desse mês, ou encurte o período.
past-control-totals = { $count ->
    [one] Os totais de controlo de 1 ficheiro não batem com os documentos, pelo que podem faltar alguns.
   *[other] Os totais de controlo de { $count } ficheiros não batem com os documentos, pelo que podem faltar alguns.
    }
refusal-in_file = { $name }: { $cause }
lookalike-link = Associar { $document }
timeline-lookalike_dismissed = Foi confirmado que { $document } não é a fatura desta venda.
demo-newcomer-past = As vendas passadas foram faturadas à mão, e nem sempre bem. Depois de a ligar, audite-as em Histórico.
